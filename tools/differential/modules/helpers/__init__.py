"""Programs that are copied into a case, or beside it."""
