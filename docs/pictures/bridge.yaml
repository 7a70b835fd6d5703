# A simulated bridge over a walled road.
floors:
  - bridge-road.txt
  - bridge-deck.txt
ramps:
  west: {edges: [[[3, 3, 0], [4, 3, 1]], [[3, 4, 0], [4, 4, 1]], [[3, 5, 0], [4, 5, 1]]]}
  east: {edges: [[[13, 3, 0], [12, 3, 1]], [[13, 4, 0], [12, 4, 1]], [[13, 5, 0], [12, 5, 1]]]}
