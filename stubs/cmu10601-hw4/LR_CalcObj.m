function obj = LR_CalcObj(XTrain, yTrain, wHat)
  % The conditional log-likelihood of the labels, summed (not averaged) over the examples.
  %
  % XTrain is (n, p) with no column of ones, yTrain is (n, 1) and holds 0s and 1s, and wHat is
  % (p + 1, 1) with the bias first. Use natural logarithms. Return one number.
  error('LR_CalcObj (question 2c) is not implemented');
end
