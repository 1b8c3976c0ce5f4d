- title: Request
  say: what was asked for or planned at the start, and by whom
  style: paragraph
  words: 25
- title: Outcome
  say: how things stand at the end
  style: paragraph
  words: 35
- title: Next step
  say: what someone still has to do after the last message
  ask: List what someone still has to do, by the text above. Keep the names and dates that it gives.
  words: 25
