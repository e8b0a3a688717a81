shared: late
