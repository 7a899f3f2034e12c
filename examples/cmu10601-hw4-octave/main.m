% A synthetic submission, with two mistakes: one in LR_CalcGrad and one in LR_PredictLabels.
clear all; close all;
load('HW4Data.mat');
[wHat, objVals] = LR_GradientAscent(XTrain, yTrain);
[yHat, numErrors] = LR_PredictLabels(XTest, yTest, wHat);
fprintf('%d iterations, %d test errors\n', numel(objVals) - 1, numErrors);
plot(objVals);
