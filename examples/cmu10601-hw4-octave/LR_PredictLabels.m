function [yHat, numErrors] = LR_PredictLabels(XTest, yTest, wHat)
  n = length(XTest);
  yHat = sigmoid([ones(n, 1) XTest] * wHat) > 0.5;
  numErrors = sum(yHat ~= yTest);
end
