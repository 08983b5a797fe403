"""Just enough of Erlang distribution to call a function on a node, with no Erlang installed."""
