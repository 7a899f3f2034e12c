function obj = LR_CalcObj(XTrain, yTrain, wHat)
  z = wHat(1) + XTrain * wHat(2:end);
  obj = sum(yTrain .* z - log(1 + exp(z)));
end
