function grader_send (message)
  % codec.py describes the format.
  numbers = encode (message);
  replies = grader_state ().replies;
  fwrite (replies, [numel(numbers); numbers], "double");
  fflush (replies);
end

function numbers = encode (value, depth = 0)
  if (ischar (value) && rows (value) < 2)
    numbers = [2; numel(value); double(value(:))];
  elseif (isnumeric (value) && iscomplex (value))
    numbers = [5; ndims(value); size(value)'; full(double([real(value(:)); imag(value(:))]))];
  elseif (isnumeric (value) || islogical (value))
    numbers = [islogical(value); ndims(value); size(value)'; full(double(value(:)))];
  elseif (iscell (value) && depth < 16)
    parts = cell (numel (value), 1);
    for i = 1:numel (value)
      parts{i} = encode (value{i}, depth + 1);
    end
    numbers = vertcat (3, numel (value), parts{:});
  elseif (isstruct (value) && isscalar (value) && depth < 16)
    numbers = [4; encode([fieldnames(value), struct2cell(value)]', depth)];
  else
    numbers = [6; encode(class (value))];
  end
end
