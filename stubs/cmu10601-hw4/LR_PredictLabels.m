function [yHat, numErrors] = LR_PredictLabels(XTest, yTest, wHat)
  % Give each example its more probable label, and count the errors.
  %
  % XTest is (m, p), yTest is (m, 1), and wHat is (p + 1, 1) with the bias first.
  % Return (yHat, numErrors): (m, 1) labels, 0 or 1, and how many of them differ from yTest.
  error('LR_PredictLabels (question 2c) is not implemented');
end
