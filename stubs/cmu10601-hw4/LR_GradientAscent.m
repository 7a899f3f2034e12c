function [wHat, objVals] = LR_GradientAscent(XTrain, yTrain)
  % Fit the weights, by calling LR_CalcObj, LR_CalcGrad, LR_UpdateParams and LR_CheckConv.
  %
  % Start with every weight at zero, use eta = 0.01, and stop once an update has converged with
  % tol = 0.001. Return (wHat, objVals): the (p + 1, 1) weights, and a vector of the objective after
  % each update, which may also have the starting value in front.
  error('LR_GradientAscent (question 2c) is not implemented');
end
