- id: spiral
  grid:
    - Sbcdef
    - rstuvg
    - qzEawh
    - pzyxxi
    - onmlkj
- id: switchbacks
  grid:
    - Sabcdefg
    - onmlkjih
    - pqrstuvw
    - aaaaEzyx
- id: cliff
  grid:
    - Sabcd
    - bcdzz
    - cdezE
- id: long-legs
  climb: 5
  grid:
    - Sfazz
    - akpuE
    - aaaaa
