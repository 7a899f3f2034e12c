function grader_serve ()
  % Answer batches of calls until the judge leaves.
  home = fileparts (fileparts (mfilename ("fullpath")));
  open_channel (home);
  load_program (home);
  % Octave has no signal handlers. But SIGTERM makes it save its variables, and with this option
  % that fails, as an error whose stack says where the program was.
  octave_core_file_options ("-interrupted");
  seed_all (0);
  grader_send ({"ready", cputime()});
  while (true)
    batch = grader_receive ();
    state = grader_state ();
    [state.stand_ins, calls] = batch{:};
    for i = 1:numel (calls)
      [name, state.watch, state.uncalled, numbers] = calls{i}{1:4};
      grader_state (state);
      if (numel (numbers) > 1)
        seed_all (numbers(2));
      end
      printed = evalc ("[outcome, values] = attempt (name, calls{i}(5:end), numbers(1));");
      if (numel (printed) > 2000)
        gap = sprintf ("\n... %d characters left out ...\n", numel (printed) - 2000);
        printed = [printed(1:1000), gap, printed(end-999:end)];
      end
      grader_send ([{outcome, cputime(), printed, grader_state().uncalled}, values]);
    end
  end
end

function [outcome, values] = attempt (name, args, outputs)
  try
    values = cell (1, outputs);
    [values{:}] = feval (name, args{:});
    if (sum (cellfun ("numel", values)) > 2e6)
      error ("The value that your code gave is too large, so it cannot be checked.");
    end
    outcome = "returned";
  catch failure
    % The layout of a Python worker's dump, which the judge already reads.
    files = strrep ({failure.stack.file}, "\\", "/");
    places = [files; {failure.stack.line}; {failure.stack.name}];
    stack = sprintf ("  File \"%s\", line %d in %s\n", places{:});
    if (strcmp (failure.message, "save: Unrecognized option '-interrupted'"))
      fputs (grader_state ().dump, stack);
      fflush (grader_state ().dump);
      builtin ("exit", 0, "force");
    end
    values = {failure.message, stack};
    outcome = "failed";
  end
end

function open_channel (home)
  % Move the standard streams to where the program's own input and output do not reach them.
  state.replies = fopen ([home "/replies"], "wb");
  state.dump = fopen ([home "/dump"], "wb");
  state.requests = fopen ([home "/dump"], "rb");
  dup2 (stdin, state.requests);
  dup2 (stdout, state.replies);
  dup2 (stderr, state.dump);
  dup2 (fopen ([home "/dump"], "r"), stdin);
  dup2 (fopen ([home "/screen"], "w"), stdout);
  dup2 (stdout, stderr);
  grader_state (state);
end

function load_program (home)
  warning ("off", "Octave:shadowed-function");
  warning ("off", "Octave:function-name-clash");
  warning ("off", "backtrace");
  for file = readdir ([home "/spare"])'
    if (numel (file{1}) > 2 && ! any (exist (file{1}(1:end-2)) == [2, 3, 5]))
      rename ([home "/spare/" file{1}], [home "/program/private/" file{1}]);
    end
  end
  addpath ([home "/program"], [home "/replaced"]);
end

function seed_all (seed)
  rand ("state", seed);
  randn ("state", seed);
  rande ("state", seed);
  randg ("state", seed);
  randp ("state", seed);
end
