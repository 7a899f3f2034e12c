function values = grader_intercept (name, own, args, wanted, declared)
  % Every call of a graded function comes here. `declared` is its number of outputs.
  state = grader_state ();
  is_watched = any (strcmp (name, state.watch));
  if (any (strcmp (name, state.uncalled)))
    state.uncalled = state.uncalled(! strcmp (name, state.uncalled));
    grader_state (state);
  end
  if (any (strcmp (name, state.stand_ins)))
    grader_send ({"ask", name, args});
    values = grader_receive ();
  else
    values = {};
    [values{1:max(wanted, is_watched * declared)}] = own (args{:});
  end
  if (is_watched)
    grader_send ({"saw", name, args, values});
  end
end
