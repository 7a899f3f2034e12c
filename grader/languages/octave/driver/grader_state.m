function state = grader_state (state)
  % Get or set the driver's state, which `clear all` leaves alone.
  persistent kept;
  if (nargin)
    mlock ();
    kept = state;
  else
    state = kept;
  end
end
