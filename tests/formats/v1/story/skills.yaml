version: 1
skills:
  bob: {0: {vl5: 0}, 0.5: {vl5: 20}, 1: {vl5: 0}}
