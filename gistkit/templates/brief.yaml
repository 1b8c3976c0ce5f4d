- title: Purpose
  say: whose document this is, and what it is for
  style: paragraph
  words: 35
- title: Key points
  say: the main findings, decisions and rules
  optional: false
  words: 90
- title: Figures and dates
  say: the most important figures, dates and deadlines
  ask: List the most important figures, dates and deadlines in the text above. Say what each one is.
  words: 50
