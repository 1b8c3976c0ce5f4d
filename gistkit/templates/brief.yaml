- title: Purpose
  say: whose document this is, and what it is for
  style: paragraph
  words: 35
- title: Key points
  say: the main findings, decisions and rules
  words: 90
- title: Figures and dates
  say: the most important figures, dates and deadlines
  rule: Say what each one is.
  words: 50
