- title: Request
  say: what was asked for, or what the problem was
  words: 25
- title: Outcome
  say: how things stand at the end
  words: 35
- title: Next step
  say: what is still to be done
  rule: Name who does it, and when if that was said. Leave out what is done already.
  words: 25
