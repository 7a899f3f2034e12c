function hasConverged = LR_CheckConvg(oldObj, newObj, tol)
  hasConverged = abs(newObj - oldObj) < tol;
end
