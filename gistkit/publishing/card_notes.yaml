# What a card says beyond the record of its run. The texts are Markdown.
# The text of the usage snippet, by language.
samples:
  en:
    text:
      - "The council closed the old bridge on Monday after engineers found cracks in two piers. "
      - "Repairs will cost 4 million pounds and take until spring. "
      - "Buses will use the ring road, and a ferry will carry walkers for free. "
      - "Shops near the river fear that they will lose customers."
    query: What will the repairs cost?
  zh:
    text:
      - 工程师在两座桥墩上发现裂缝，市政府周一关闭了老桥。
      - 维修将花费四百万元，预计明年春天完工。
      - 公交车改走环城路，行人可以免费乘坐渡船。
    query: 维修要花多少钱？

starters:
  guided-bart:
    license: mit
    about: Without guidance or a budget, its pipeline lowers the minimum length to 40 tokens, and chooses among the
      beams with eight constants fitted to CNN/DailyMail. `generate` is BART's own search.
    scores:
      - data: CNN/DailyMail (as written)
        split: test
        rows: 200
        rouge1: 39.0
        rouge2: 17.7
        rougeLsum: 35.7
        method: The scores are the pipeline's, in int8. They were measured on older code, and have not been repeated. Stock
          BART's search has a ROUGE-1 of 37.6 there.
  key-sentences:
    license: apache-2.0
    about: It keeps the lowest layer of its base, adapted with LoRA, under two small layers that relate the sentences.
    scores:
      - data: CNN/DailyMail (tokenized, in lower case)
        split: test
        rows: 2000
        rouge1: 42.07
        rouge2: 19.15
        rougeLsum: 38.38
        method: The test scores are for three sentences, on samples of the test set, by `scripts/experiments/measure_key_sentences.py`.
      - data: CNN/DailyMail (as written)
        split: test
        rows: 767
        rouge1: 35.58
        rouge2: 15.43
        rougeLsum: 32.01
        method: The first three sentences have a ROUGE-1 of 40.10 on the tokenized sample, and 33.92 on the other.
    limits:
      - It learned from English news, and favours what opens an article.
  query-scorer:
    license: apache-2.0
    about: Two small BiGRUs read the output of its frozen base, and features such as position. It also holds a frozen reranker,
      cross-encoder/mmarco-mMiniLMv2-L12-H384-v1 (Apache-2.0), which its makers trained on a translation of MS MARCO.
      After the training below, `scripts/experiments/fit_aspects.py` added its aspects, such as decisions and actions, and left the
      other weights as they were. The aspects learnt from 93 meetings of the AMI Meeting Corpus (Carletta et al., 2005; CC BY 4.0)
      and from model-written examples.
    scores:
      - {data: QMSum (80 words), split: test, rows: 170, rouge1: 30.79}
      - {data: SQuALITY (250 words), split: test, rows: 135, rouge1: 34.09}
      - {data: NEWTS (70 words), split: test, rows: 620, rouge1: 34.62}
      - {data: VCSUM (200 words), split: test, rows: 78, rouge1: 33.79}
      - data: DTELS events (200 words)
        split: test
        rows: 36
        rouge1: 41.38
        method: The scores are for samples of the test sets, by `scripts/experiments/measure_queries.py`. In the same order, TF-IDF
          cosine to the query has a ROUGE-1 of 25.8, 30.0, 32.6, 31.2 and 40.1.
    limits:
      - It learned from English and Chinese. Of other languages, only German questions are measured.
      - It can miss an answer that stands a sentence or two away from the words of the question.
      - Only gistkit uses the aspects. Those of meetings were learnt from English ones about product design.
  headline:
    license: apache-2.0
    about: It only deletes words, and reads the word budget before it writes. Its encoder is
      nli-deberta-v3-xsmall, adapted with LoRA.
    scores:
      - data: Google sentence compression (10 words)
        split: test
        rows: 319
        rouge1: 79.7
        rouge2: 69.3
        method: The test rows are the sentences of more than twelve words, and their first ten words have a ROUGE-1
          of 61.3, by `scripts/experiments/measure_headlines.py`.
    limits:
      - It learned from English news. Of 100 lines of up to ten words, 12 were model-labelled as reading badly or
        misleading.
      - The makers of the sentence compression pairs state no licence for them. Judge whether that suits your use.
foreign:
  about: A model that gistkit fine-tuned to write summaries. gistkit gives it the prompt that it was trained with, and checks what it writes.
  limits:
    - It can state what its source does not. Read the verdicts and the sources.
