map: yard.txt
profiles:
  wary: {wall_margin: 2}
