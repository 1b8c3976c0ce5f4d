- title: Summary
  say: what the meeting was about
  style: paragraph
  words: 50
- title: Decisions
  say: the decisions that were made
  ask: >-
    What did the group decide in the conversation above? Leave out what was only proposed or discussed.
    Give each outcome as a short sentence, and name no speaker.
  claim: It was agreed that
  words: 140
- title: Actions
  say: the tasks that someone is to do after the meeting
  ask: Who is to do what after the meeting above? Give each task as a short sentence with "will", with when if that was said.
  words: 70
- title: Open questions
  say: the problems and questions that were left open
  ask: What was left open in the conversation above? Give each as a short, complete question.
  words: 35
