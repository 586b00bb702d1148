"""Tables that are made of other tables. What was moved, added or excluded there stays so, and is
never passed off as measured."""
