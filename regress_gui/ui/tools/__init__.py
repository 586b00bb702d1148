"""Further tools, as tabs under the plot. A closed one is not even imported."""
