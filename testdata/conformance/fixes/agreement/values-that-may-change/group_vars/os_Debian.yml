by_group: debian
