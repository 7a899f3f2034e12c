function message = grader_receive ()
  % codec.py describes the format.
  requests = grader_state ().requests;
  count = fread (requests, 1, "double");
  if (isempty (count))
    builtin ("exit", 0, "force");
  end
  message = decode (fread (requests, count, "double"), 1);
end

function [value, next] = decode (numbers, at)
  count = numbers(at+1);
  next = at + 2;
  switch (numbers(at))
    case {0, 1}
      shape = numbers(next:next+count-1)';
      first = next + count;
      next = first + prod (shape);
      value = reshape (numbers(first:next-1), shape);
      if (numbers(at))
        value = logical (value);
      end
    case 2
      value = char (numbers(next:next+count-1)');
      next += count;
    case 3
      value = cell (1, count);
      for i = 1:count
        [value{i}, next] = decode (numbers, next);
      end
    case 4
      [pairs, next] = decode (numbers, at + 1);
      value = cell2struct (pairs(2:2:end), pairs(1:2:end), 2);
  end
end
