function grad = LR_CalcGrad(XTrain, yTrain, wHat)
  % The gradient of LR_CalcObj with respect to wHat, summed over the examples.
  %
  % The arguments are those of LR_CalcObj. Return a (p + 1, 1) array with the bias's entry first.
  error('LR_CalcGrad (question 2c) is not implemented');
end
