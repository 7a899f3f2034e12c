function hasConverged = LR_CheckConv(oldObj, newObj, tol)
  % Whether the objective has changed by less than tol, up or down.
  error('LR_CheckConv (question 2c) is not implemented');
end
