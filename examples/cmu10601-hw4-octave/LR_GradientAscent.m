function [wHat, objVals] = LR_GradientAscent(XTrain, yTrain)
  wHat = zeros(size(XTrain, 2) + 1, 1);
  objVals = LR_CalcObj(XTrain, yTrain, wHat);
  hasConverged = false;
  while ~hasConverged
    wHat = LR_UpdateParams(wHat, LR_CalcGrad(XTrain, yTrain, wHat), 0.01);
    objVals(end + 1) = LR_CalcObj(XTrain, yTrain, wHat);
    hasConverged = LR_CheckConvg(objVals(end - 1), objVals(end), 0.001);
  end
end
