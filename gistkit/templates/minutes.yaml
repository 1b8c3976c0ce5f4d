- title: Summary
  say: what the meeting was about
  style: paragraph
  words: 50
- title: Decisions
  say: the decisions that were made
  rule: Leave out what was only proposed or discussed.
  claim: It was agreed that
  words: 140
- title: Actions
  say: the tasks that someone is to do after the meeting
  rule: Name who does each, and when if that was said.
  words: 70
- title: Open questions
  say: the problems and questions that were left open
  words: 40
