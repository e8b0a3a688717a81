dependencies: [{role: low, run_once: false}]
