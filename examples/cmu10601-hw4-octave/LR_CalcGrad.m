function grad = LR_CalcGrad(XTrain, yTrain, wHat)
  n = size(XTrain, 1);
  X = [ones(n, 1) XTrain];
  grad = X' * (yTrain - sigmoid(X * wHat)) / n;
end
