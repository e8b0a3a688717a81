shade: teal
