function wHat = LR_UpdateParams(wHat, grad, eta)
  wHat = wHat + eta * grad;
end
