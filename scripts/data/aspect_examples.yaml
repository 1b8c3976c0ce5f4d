# Model-written and model-labelled examples for scripts/experiments/fit_aspects.py. Nothing in them is real.

# A query that asks for one or more aspects of any text, and names no subject.
queries:
  overview: [what the meeting was about, "whose document this is, and what it is for", the purpose of the document,
    "what was asked for or planned at the start, and by whom", "What is this about?", the purpose, Overview, the aim of the text,
    what the document is and who wrote it, the subject of the meeting, "What was the meeting for?", the request,
    what the customer asked for, the goal and the background, "What is the purpose of this report?", what this is about,
    "Worum geht es?", l'objet du document, "¿De qué trata?", 文件的目的]
  decisions: [the decisions that were made, "the main findings, decisions and rules", how things stand at the end,
    "What was decided?", decisions, "What did they agree on?", "What decisions were made?", the resolutions, the outcome,
    the results, the conclusions, "What are the main findings?", what was agreed, List the decisions., key decisions,
    "What did the team decide?", the decisions of the meeting, "How did it end?", "What was decided in the meeting?",
    "Was wurde beschlossen?", les décisions prises, "¿Qué se decidió?", 做出了哪些决定]
  actions: [the tasks that someone is to do after the meeting, what someone still has to do after the last message,
    action items, actions, "What are the next steps?", "Who has to do what?", the to-do list, follow-up tasks, next steps,
    "What are the action items?", the tasks that were assigned, "Who will do what by when?", what remains to be done,
    List the actions., "Welche Aufgaben wurden verteilt?", les prochaines étapes, las tareas pendientes, 待办事项]
  problems: [the problems and questions that were left open, open questions, "What is still unresolved?", the risks,
    "What problems were raised?", concerns, open issues, the risks and blockers, what is not yet decided, problems,
    "What are the difficulties?", offene Fragen, les problèmes non résolus, los riesgos, 尚未解决的问题]
  figures: ["the most important figures, dates and deadlines", key figures, the numbers, "What are the key dates?",
    dates and deadlines, the main amounts and dates, figures and dates, the key numbers and statistics,
    "What are the most important numbers?", die wichtigsten Zahlen und Termine, les chiffres clés, cifras y fechas, 关键数据和日期]
  decisions actions: [decisions and actions, the decisions and action items, "What was decided, and who will do what?",
    "What are the decisions and next steps?", "What decisions and actions were agreed?", List the decisions and the tasks.,
    "What did they decide and what are the action items?", Beschlüsse und Aufgaben, 会议的决定和任务,
    the decisions that were made and the tasks that someone is to do, "What were the decisions and actions of the meeting?"]
  overview decisions: [the key points, the main points, "What are the key takeaways?", the purpose and the main findings,
    the highlights, "What matters most?", das Wichtigste, les points essentiels, 要点]
# Others, beside those of the data sets.
other queries: ["What was the revenue in 2019?", "When are applications due?", "What was the net profit?", "How much does it cost?",
  "When is the deadline for bids?", "What was decided about the roof?", the decision on the budget, "Who will call the supplier?",
  "What is the fee?", "How many employees are there?", the risks of the merger, "What is the purpose of the valve?",
  "When is the next board meeting?", the results of the blood test, "Who is the chair?", sales figures for Europe,
  "What is the date of the hearing?", the problem with the battery, "Who attended?", "What were total expenses last year?",
  the people who are named, the methods that were used, the ingredients, praise, the prices, the history, quotations]

headings:
  summary: [Summary, Executive summary, Abstract, Overview, Introduction, 1 Introduction, 1. INTRODUCTION, Conclusion,
    Conclusions, 6 Conclusion and Future Work, Concluding remarks, Discussion and Conclusions, Key findings, Highlights,
    Main points, At a glance, In brief, What we found, Recommendations, Purpose, Our business, Results of operations,
    The year in review, Resolved, Resolution 12, Decision, Summary of results, EXECUTIVE OVERVIEW, The bottom line, TL;DR,
    Zusammenfassung, Einleitung, Fazit, Beschluss, Résumé, Synthèse, Il est décidé, Resumen, Conclusiones, Se acuerda, 摘要, 引言, 结论, 决议]
  aside: [References, Bibliography, Works cited, Notes, Footnotes, Endnotes, Acknowledgements, Acknowledgments, Index,
    Glossary, Contents, Table of contents, Disclaimer, Legal notice, Copyright, About the authors, Contact us,
    Forward-looking statements, Cautionary statement, Safe harbor, Signatures, Exhibits, List of tables, Abbreviations,
    Appendix A, Accessibility, How to take part, Attendance, Present, Apologies, Funding and conflicts of interest,
    Trademarks, Revision history, Literaturverzeichnis, Impressum, Anwesende, Remerciements, Mentions légales,
    Bibliografía, Aviso legal, 参考文献, 致谢, 免责声明, 目录]
  other: [Agenda of the regular meeting, City Council Meeting Agenda, Board of Trustees, Minutes, Annual Report 2019, Form 10-Q,
    Note 2. Basis of presentation, NOTE 5. REVENUE, Note 11. Commitments, Years ended June 30 2019 and 2018, Statements of income,
    Item 5. Other information, Nature of the work, Strategy, Employees, Dividends, Internal control, Recent developments,
    200 Main Street, Town Hall, Planning committee, Compte rendu, Conseil municipal, Protokoll, Method, Methods, Approach, Model, Related Work, Previous work, Background, Data, Datasets, Experiments,
    Experimental Setup, Evaluation, Baselines, Training, Features, Analysis, Error Analysis, Implementation details,
    Results, Discussion, Decoding, Task definition, Attention mechanism, Ablation study, Corpus, Parsing, Word embeddings,
    Survey, Scope, History, Costs, Budget, Schedule, Staffing, Competition, Suppliers, Properties, Regulation, Leases,
    Income taxes, Inventory, Note 7. Debt, Accounting policies, Stock options, Risk factors, Legal proceedings, Directors,
    Compensation, Products, Marketing, Installation, Usage, Safety, Eligibility, Payment, Termination, New business,
    Closed session, Treasurer's report, Roads and bridges, Water quality, The northern site, Phase two, Chapter 3,
    Balance sheet, Cash flows, Definitions, Annual leave, Federal programs, Issues for Congress, Methode, Kosten,
    Travaux, Contexte, Presupuesto, Antecedentes, 方法, 实验, 背景, 财务状况]

# Sentences under their aspects. `detail` has none of them, and `boilerplate` could stand in any document of its kind.
sentences:
  overview: |
    This report examines whether the county's flood defences are adequate.
    The purpose of this policy is to set out how staff may use company vehicles.
    In this paper, we propose a new method for translating rare words.
    We present a neural model that jointly learns to segment and label text.
    This paper addresses the problem of learning parsers from unannotated data.
    We introduce a simple and effective framework for question answering over tables.
    In this work, we investigate whether pretraining helps low-resource languages.
    Our main contribution is a novel algorithm that combines both kinds of evidence.
    We describe a system that extracts relations from scientific articles.
    To address this limitation, we propose to model the context explicitly with a graph.
    We have presented an unsupervised approach to aligning words across languages.
    This study evaluates the effect of school meals on attendance.
    We are a leading manufacturer of pumps and valves for the water industry.
    Norvik Foods, Inc. develops, produces and sells frozen meals to retailers worldwide.
    We are an established global company that designs and licenses software for hospitals.
    The Company operates 40 hotels and provides management services to their owners.
    The charity supports older people who live alone in rural areas.
    This agreement sets the terms on which Halden Ltd supplies steel to the Buyer.
    This guide explains how to install and maintain the heat pump.
    Regular Meeting of the Riverton City Council, Agenda
    Minutes of the annual general meeting of the Eastfield Housing Association
    Welcome to the meeting of the Lakeside Water District Board of Directors.
    Notice of a special meeting of the Board of Trustees of Oakham College
    The Department proposes a rule that would require yearly inspections of dams.
    This memo asks the board to approve a new warehouse.
    We were asked to review how the agency oversees its grants.
    This document describes the plan for moving our records to a new system.
    The committee met to consider the application for a new quarry.
    Today we are here to plan the spring launch.
    I am writing to ask for a refund for my cancelled flight.
    Hi, my order has not arrived and I would like to know where it is.
    I can't log in to my account, can you help?
    Could we move the workshop to another room?
    I'd like to book a table for six on Friday.
    Dieser Bericht untersucht die Lage der Krankenhäuser im Land.
    Compte rendu de la réunion du conseil d'administration de la coopérative
    Le présent rapport a pour objet d'évaluer le réseau de transport.
    Este informe analiza el consumo de energía de los hogares.
    本报告旨在评估全市的供水安全。
  overview figures: |
    Public meeting held on 14 March 2022 at 7 p.m. in the town hall
    Board meeting, Thursday, October 5, 2017, 6:00 p.m.
    Annual report of Tessel Marine plc for the year ended 31 March 2020
    Réunion tenue le 3 mai 2021 à 18 h, à la mairie
  decisions: |
    Conference with labor negotiators, pursuant to Government Code Section 54957.6. Representatives: the mayor and the vice mayor
    Public employee appointment, under section 12 of the Act. Title: chief of police
    Evaluation of the performance of the college president, by the chair and the vice-chair of the board
    Item 5: Award of the contract for school transport
    IT IS UNANIMOUSLY RESOLVED
    NOW, THEREFORE, BE IT RESOLVED that the Council approves the agreement.
    EN CONSÉQUENCE, il est résolu à l'unanimité des membres présents
    Il est résolu d'approuver la demande de dérogation pour l'immeuble situé au 8, rue Principale.
    DE REFUSER la demande de permis, en vertu du règlement sur les plans d'implantation.
    Adopté à l'unanimité.
    Employee performance evaluation: general manager
    It was resolved that the application be approved.
    The board voted unanimously to close the north branch.
    The motion to adopt the new parking rules was carried.
    The committee rejected the proposal for a second runway.
    The council agreed to buy the land and to build a school on it.
    RESOLVED, to authorize the sale of the property on Mill Lane to the highest bidder.
    To grant the permit for the extension of the building, subject to the conditions below.
    The court held that the contract was void and dismissed the appeal.
    We decided to go with the cheaper supplier.
    Okay, agreed, we will drop the blue version.
    So that's settled: the launch moves to the autumn.
    Let's go with the second option then.
    The workshop is now confirmed for the small hall.
    I have refunded the full amount to your card.
    That fixed it, everything works now.
    The problem is solved and the ticket is closed.
    Your booking has been changed as you asked.
    The event is cancelled.
    We found that the agency did not verify most of the claims it paid.
    We conclude that the dam can be made safe without draining the lake.
    The review found serious weaknesses in the way that contracts are managed.
    We recommend that the department replace the system.
    Overall, the programme met its goals and reduced waiting times.
    Experiments on three benchmarks show that our model significantly outperforms strong baselines.
    Our results demonstrate that the proposed approach improves accuracy and achieves state-of-the-art performance.
    We show that a simple method performs as well as far more complex ones.
    Human evaluation confirms that our system produces more fluent output than previous work.
    These findings suggest that early treatment prevents most relapses.
    The main cause of the failure was corrosion of the cables.
    The company returned to profit, driven by strong demand.
    Employees may work from home on up to two days a week.
    All visitors must be accompanied in the laboratory.
    The tenant may not sublet the flat without written consent.
    Consideration of the appointment of a new city manager
    Annual performance review of the chief executive
    Approval of the contract for the new library roof
    Der Rat beschließt einstimmig, den Neubau zu genehmigen.
    Il est décidé à la majorité d'accorder la subvention à l'association.
    D'AUTORISER les travaux d'agrandissement de l'école, conformément au règlement.
    Le conseil approuve la vente du terrain.
    Se acuerda por unanimidad aprobar el proyecto.
    会议决定批准该项目。
    结果表明，该方法明显优于现有方法。
  decisions figures: |
    We generated revenues of $112.4 million for the year, up from $96.0 million.
    Our total revenue for 2016 was $3,905,200, compared to $4,480,900 for 2015.
    Net income (loss); 2017: $1,480,300; 2016: $(620,150)
    Revenue; Year ended June 30, 2019: 88,410; Year ended June 30, 2018: 71,050
    We reported net income of $9.1 million, or $0.42 a share.
    Revenue rose 12% to $48.2 million in 2019, compared with $43.0 million in 2018.
    For fiscal 2020, we had total sales of $7,410,220, an increase of 31% over the prior year.
    Net income was $3,204,118 for the year, compared to a net loss of $912,400 a year earlier.
    Operating profit fell by a fifth to 14 million pounds.
    Total revenues; 2018: $52,118,400; 2017: $47,902,113
    Net income; 2018: $4,310,207; 2017: $1,020,556
    Net profit (loss) for the year; 2023: 880,412; 2022: (95,300)
    The council approved a budget of 2.4 million euros for next year.
    The rent will rise by 4% from 1 April.
    Our model improves the F1 score by 3.2 points over the best published result.
    Unemployment fell to 4.1 percent, the lowest rate in ten years.
    Of the 60 bridges inspected, 22 need urgent repair, at a cost of $90 million.
    Der Umsatz stieg 2022 um 8 Prozent auf 310 Millionen Euro.
    全年实现营业收入52亿元，净利润增长18%。
  figures: |
    The project will cost 4.5 million pounds and take two years.
    Comments must be received by June 30, 2024.
    The fee is $250 a month.
    The agreement runs from 1 January 2025 to 31 December 2027.
    Applications close on 15 September.
    We had cash of $16 million and debt of $60 million at the end of the year.
    The company employs 1,200 people in nine countries.
    The hearing will take place on 8 May at 10 a.m.
    Springfield, IL, November 12, 2019, 9:00 a.m.
    Le coût des travaux est estimé à 800 000 euros.
    El plazo termina el 20 de marzo.
  actions: |
    Maria will send the revised contract to the lawyers.
    I'll call the supplier tomorrow and let you know.
    Can you update the slides before the next meeting?
    Action: the clerk to obtain three quotes for the fence.
    The treasurer was asked to prepare a report for the next meeting.
    Tom, you take care of the invitations.
    Please return the signed form to us.
    You will need to send the broken unit back with the label.
    The next step is to test the prototype with customers.
    Our engineer will visit you and replace the meter.
    I will look into it and get back to you.
    We still have to book the venue.
    Staff are directed to draft the ordinance and bring it back to the council.
    Leave that with me, I'll write it up.
    Frau Berg schickt den Entwurf an alle.
    Paul se charge de contacter la mairie.
    Ana enviará el presupuesto.
    小李负责整理名单并发给大家。
  actions figures: |
    Sam will deliver the first draft by Friday 12 June.
    Please pay the invoice of 900 pounds by the end of the month.
    I'll have the numbers ready by Monday.
  problems: |
    It is still unclear who will pay for the repairs.
    We have not yet decided where to hold the event.
    The main risk is that the parts arrive late.
    Members were concerned about the lack of parking.
    No agreement was reached, and the item was deferred.
    I'm not sure we can afford that.
    Do we know yet whether the licence covers this?
    The problem is that the battery overheats, and we don't know why.
    We are blocked until legal replies.
    The loss of a major customer could seriously harm our business.
    Whether the effect lasts remains an open question.
    Let's come back to that next time, we can't settle it today.
    Die Finanzierung ist noch ungeklärt.
    La question du calendrier reste ouverte.
    资金问题仍未解决。
  detail: |
    The prior period included a one-time charge that did not recur.
    No such accrual was made last year.
    The Company was in compliance with its covenants, and the lender waived the breach.
    We earn fees mainly under multi-year contracts, and bill them monthly.
    Selling and administrative expenses were $2,310,400 in 2019 compared to $1,980,150 in 2018, an increase of $330,250, or 16.7%.
    Research and development expenses decreased to $410,020 in 2017 from $455,300 in 2016.
    Share-based compensation was $220,140 for the year, compared to $190,800.
    Interest expense rose by $48,000, or 9%, as a result of higher borrowings.
    This decrease was primarily due to lower travel and legal costs.
    The increase reflects the timing of payments to vendors.
    Cash used in investing activities for the year ended June 30, 2018 was $1,204,900.
    Net cash provided by financing activities; 2019: 88,000; 2018: (41,500)
    As a result, we recorded a $15,000 adjustment to lease liabilities.
    Weighted average discount rate; As of December 31, 2019: 5.1%
    The income tax provision was $61,200, at an effective rate of 21%.
    Comparison of the years ended December 31, 2016 and 2015.
    In May 2018, the Company completed the purchase of the remaining shares of its subsidiary.
    The purchase price was allocated to the assets acquired on the basis of their fair values.
    Loss on foreign currency exchange; 2020: (3,110); 2019: 420
    Total current liabilities; 2018: 2,004,118; 2017: 1,870,040
    Total other expense, net; 2019: (120,400); 2018: (98,770)
    Unrecognized compensation cost of $310,000 will be expensed over two years.
    The loan was forgiven in full in November, and the gain was recorded in other income.
    The board of directors granted 50,000 restricted shares to each of its members.
    We had federal loss carryforwards of $1.2 million, against which we keep a valuation allowance.
    Les frais de dossier sont payables au dépôt de la demande.
    The hidden state is passed through a linear layer and a softmax.
    We use the Adam optimizer with a learning rate of 0.001 and a batch size of 32.
    Table 3 shows the results on the development set.
    Figure 2 illustrates the architecture.
    Let x denote the input sequence and y the corresponding labels.
    Brown et al. (2011) used a similar technique for tagging.
    Several earlier studies have explored this direction (Lee, 2004; Kim and Park, 2009).
    The corpus contains 40,000 sentences, of which 2,000 are held out.
    For example, the word "bank" has two senses in this sentence.
    This is because the second term is always positive.
    However, it does not hold in the other case.
    We then repeat this step until convergence.
    The score is computed as the sum over all spans, where n is the length.
    We compare against the following baselines.
    As can be seen in the last row, removing this feature lowers recall slightly.
    In future work, we plan to extend the model to other languages.
    Each sentence was labelled by two people.
    These are described in more detail below.
    The samples were dried and weighed in the laboratory.
    The crew measured the third pier with a gauge.
    The building dates from 1920 and has a slate roof.
    The program was established by statute and has been amended several times.
    Officials told us that the forms are kept in regional offices.
    Inventory is stated at the lower of cost or net realizable value.
    Depreciation is computed on a straight-line basis over three to five years.
    Revenue is recognized when control of the goods passes to the customer.
    Goodwill is tested for impairment annually.
    Deferred tax assets are measured using enacted rates.
    The options vest in three equal instalments and expire after five years.
    On March 3, 2017, we entered into the fourth amendment to the credit agreement, which changed the covenants.
    Borrowings bear interest at the base rate plus a margin of 2.5%.
    Prepaid expenses; 2018: 41,200; 2017: 38,950
    Accrued payroll and benefits; 2018: $310,441; 2017: $288,017
    Amortization of debt issuance costs; 2020: 12,004; 2019: 9,310
    Options exercised; Shares: 25,000; Weighted average price: $0.82
    Balance, January 1, 2017; Shares: 1,200,000; Amount: $12,000
    Depreciation expense was $88,120 and $79,300 for the years ended December 31, 2018 and 2017, respectively.
    Interest paid; 2022: 7,118; 2021: 6,540
    Changes in accounts payable; 2019: (55,020); 2018: 14,871
    Director fees; Fees earned in cash: $40,000; Stock awards: $25,000; Total: $65,000
    Mr. Ames has served as a director since 2011 and holds a degree in law.
    We lease 12,000 square feet of office space under a lease that expires in 2026.
    Our competitors include both large and small firms.
    We obtain parts from several suppliers.
    Some of our products are protected by patents and trademarks.
    Press the green button to open the menu.
    The screws are in the small bag.
    One member asked about the colour of the doors.
    The architect showed drawings of the site.
    Maybe we could try a round shape.
    I saw something like that on television once.
    What do you think about green?
    Last time it rained all week.
    My order number is 55812.
    Let me check that for you.
    Die Proben wurden im Labor untersucht.
    Le bâtiment comprend trois étages et une cour.
    El modelo se describe en la sección siguiente.
    如表2所示，各组的样本数量相同。
  boilerplate: |
    Please note that the Board does not permit personal attacks on its officers or staff in open session.
    It should be noted that the committee may change the order of the items.
    ATTENDU QUE le coût de la réfection de la toiture est évalué à 350 000 $;
    ATTENDU QUE le projet prévoit la construction d'un stationnement et l'ajout de deux étages;
    ATTENDU QU'il y a lieu de modifier le règlement de zonage;
    ATTENDU l'offre reçue le 4 avril 2019;
    CONSIDÉRANT que les travaux visent à améliorer la sécurité et coûteront 90 000 euros;
    CONSIDÉRANT l'avis favorable de la commission des finances;
    WHEREAS, the cost of the repairs is estimated at $2,500,000; and
    WHEREAS, the Council finds that the plan will benefit residents;
    Considerando que las obras costarán 40.000 euros;
    鉴于申请人已提交全部材料，
    The Board may respond briefly to comments, or refer them to staff for a later meeting.
    The Council asks that complaints about individual employees be made in writing.
    Individuals who need assistance to take part should call the clerk's office two days ahead.
    Indicate by check mark whether the registrant is an accelerated filer.
    Yes ☐ No ☒
    [ ] Quarterly report pursuant to section 13 of the Securities Exchange Act
    (Address of principal executive offices) (Zip Code)
    Commission File Number 001-12345
    Securities registered pursuant to Section 12(g) of the Act: None
    State the number of shares outstanding of each class of common stock as of the latest practicable date.
    This report contains forward-looking statements that involve risks and uncertainties.
    Actual results may differ materially, and we undertake no obligation to update these statements.
    The accompanying notes are an integral part of these financial statements.
    The following discussion should be read in conjunction with our financial statements and the notes thereto.
    We conducted our audit in accordance with generally accepted auditing standards.
    In our opinion, the statements present fairly, in all material respects, the financial position of the Company.
    These financial statements are the responsibility of management.
    Our officers concluded that our disclosure controls and procedures were effective.
    The preparation of financial statements requires management to make estimates and assumptions.
    Pursuant to the requirements of the Act, the registrant has duly caused this report to be signed on its behalf.
    Exhibit 10.4; Employment agreement, incorporated by reference to Form 8-K filed May 2, 2015
    Not applicable.
    The information required by this item is incorporated by reference.
    Unless the context indicates otherwise, "we", "us" and "our" refer to the Company and its subsidiaries.
    All rights reserved.
    No part of this publication may be reproduced without permission.
    This document is provided for information only and does not constitute advice.
    The views expressed are those of the authors and not of their employer.
    This email is confidential and intended only for the addressee.
    For more information, visit our website or call 555-0100.
    We use cookies to improve your experience.
    Page 3 of 12
    This page is intentionally left blank.
    14 Harbour Road, Suite 200, Portland, OR 97201
    Anyone who wishes to speak should hand a speaker slip to the clerk before the item is called.
    Each speaker is limited to two minutes, and time may not be given to another person.
    Members of the public may comment on any matter within the council's jurisdiction.
    The council cannot discuss or act on matters that are not listed on the agenda.
    The chair may limit the total time for public comment.
    If you need an interpreter or a disability-related accommodation, contact the office 48 hours before the meeting.
    Please silence your mobile phones.
    Please be courteous, and do not applaud or interrupt other speakers.
    Under state law, this part of the meeting is held in private.
    Copies of the agenda and its papers are available for inspection at the front desk.
    The meeting was called to order at 7:00 p.m.
    The agenda was adopted.
    The minutes of the previous meeting were approved.
    There being no further business, the meeting was adjourned at 8:15.
    Present: Councillor Reed, Councillor Shah and the clerk
    There were no questions from the public.
    Roll call and pledge of allegiance
    WHEREAS the applicant has submitted a request for a permit in accordance with by-law 220;
    WHEREAS the project would replace the existing structure, which is in poor condition;
    Whereas notice was duly published and no objection has been received;
    Having regard to the Treaty, and to the opinion of the advisory committee,
    CONSIDÉRANT que le projet respecte les objectifs du plan d'urbanisme;
    ATTENDU QUE la municipalité a reçu une demande visant la rénovation d'un immeuble;
    ATTENDU la recommandation favorable du service technique;
    Vu le code général des collectivités territoriales,
    L'ordre du jour étant épuisé, la séance est levée.
    Le président déclare la séance ouverte.
    Mme Roy, conseillère, et M. Petit, secrétaire
    CONSIDERANDO que la solicitud fue presentada dentro del plazo;
    Der Vorsitzende eröffnet die Sitzung und stellt die Beschlussfähigkeit fest.
    The rest of this paper is organized as follows.
    Section 2 reviews related work, and Section 5 concludes.
    We thank the anonymous reviewers for their helpful comments.
    This work was supported by grant 1234 from the national science foundation.
    Our code is available at https://example.org/code.
    Miller, J. and Chen, L. 2008. Learning to rank sentences. In Proceedings of the Conference, pages 11-19.
    Transport Office. 1999. Annual survey of roads. Journal of Engineering 12(3).
    This work is licensed under a Creative Commons licence.
    In witness whereof, the parties have executed this agreement.
    Headings are for convenience only and do not affect interpretation.
    Hello, thanks for contacting us, how can I help you today?
    Is there anything else I can help you with?
    Thanks, have a nice day, bye.
    I hope you are well.
    Kind regards, and sent from my phone
    Can everyone hear me?
    版权所有，未经许可不得转载。
