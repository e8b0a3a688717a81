by_group: all
other: all
