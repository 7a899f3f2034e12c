function wHat = LR_UpdateParams(wHat, grad, eta)
  % The weights after one step of gradient ascent with step size eta.
  %
  % wHat, grad and the result are all (p + 1, 1).
  error('LR_UpdateParams (question 2c) is not implemented');
end
