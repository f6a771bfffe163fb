site: station-east
listen: ":8080"
door_open_seconds: 45
sweep_every_minutes: 15
compartments:
  small: 24
  medium: 12
  large: 4
