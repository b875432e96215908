# The study files to run. `--config studies=mine.yaml` runs others instead.
studies:
  - config/studies/motor.yaml
  - config/studies/learners.yaml
  - config/studies/illustration.yaml
  - config/studies/stumps.yaml
  - config/studies/friedman_hall.yaml

# Keys every random stream, except in a study that sets its own seed.
seed: 2020
