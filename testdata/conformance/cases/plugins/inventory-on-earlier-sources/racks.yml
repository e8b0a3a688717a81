plugin: racks
