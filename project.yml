title: "spacy-ilpcoref"
description: "Trains, scores and packages the scorers. docs/training.md says what each workflow needs."

vars:
  version: "0.1.0"
  gpu: -1
  # The craft workflow starts from these scorers, and trains on each of these numbers of articles.
  scores: "bundled"
  articles: "2 5 20"

directories: [corpus, training, packages, results]

# The archives that `fetch` unpacks. spaCy would rewrite an address on github.com itself, so these are where it leads.
assets:
  - description: "gum and ontogum-train"
    url: "https://codeload.github.com/amir-zeldes/gum/tar.gz/72ce5ac14978a324c2fd18d49484e65292cbe316"
    dest: "assets/archives/72ce5ac14978a324c2fd18d49484e65292cbe316.tar.gz"
  - description: "litbank"
    url: "https://codeload.github.com/dbamman/litbank/tar.gz/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"
    dest: "assets/archives/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8.tar.gz"
  - description: "litbank-splits"
    url: "https://codeload.github.com/dbamman/lrec2020-coref/tar.gz/e30de53743d36d1ea2c9e7292c69477fa332713c"
    dest: "assets/archives/e30de53743d36d1ea2c9e7292c69477fa332713c.tar.gz"
  - description: "gap"
    url: "https://codeload.github.com/google-research-datasets/gap-coreference/tar.gz/83135f26025cdd705c04f77e940d0c9201116b80"
    dest: "assets/archives/83135f26025cdd705c04f77e940d0c9201116b80.tar.gz"
  - description: "winobias"
    url: "https://codeload.github.com/uclanlp/corefBias/tar.gz/0bce984dd081bbc10b0622f326727a024c607895"
    dest: "assets/archives/0bce984dd081bbc10b0622f326727a024c607895.tar.gz"
  - description: "openboek"
    url: "https://codeload.github.com/andreasvc/openboek/tar.gz/23f79692e336e073792cdf870341643c71335f4c"
    dest: "assets/archives/23f79692e336e073792cdf870341643c71335f4c.tar.gz"
  - description: "onestop"
    url: "https://codeload.github.com/nishkalavallabhi/OneStopEnglishCorpus/tar.gz/37f8db3945cd2f3cc0caafe45674147b224349be"
    dest: "assets/archives/37f8db3945cd2f3cc0caafe45674147b224349be.tar.gz"
  - description: "craft"
    url: "https://codeload.github.com/UCDenver-ccp/CRAFT/tar.gz/2abe82b8bb8089448b84937d5f61d8c218011322"
    dest: "assets/archives/2abe82b8bb8089448b84937d5f61d8c218011322.tar.gz"

workflows:
  all: [fetch, convert, train-transformer, label, train, evaluate, package]
  distill: [fetch-all, convert, prepare, seed, teach, teacher-labels, train-default, label-raw, train-fast, bundle-students, tune, tune-replacements]
  students: [fetch-all, convert, prepare, train-default, train-fast, bundle-students, tune, tune-replacements]
  transformer: [fetch, convert, train-transformer, package-transformer]
  litbank: [fetch, convert, train-litbank, report-litbank]
  dutch: [fetch, convert, train-dutch, report-dutch]
  craft: [prepare-craft, craft-curve]
  papers: [fetch, convert, tag, train-papers, tables, train-litbank, tables-neural]

commands:
  - name: fetch
    help: "Unpack or download the corpora at pinned commits, or use the folder in ILPCOREF_CORPORA, and verify them"
    script:
      - "python -m spacy_ilpcoref.training assets assets gum ontogum-train litbank litbank-splits gap winobias openboek onestop"

  - name: fetch-all
    help: "The same for every corpus, with the unlabelled texts and partial labels that train the shipped weights"
    script:
      - "python -m spacy_ilpcoref.training assets assets"

  - name: convert
    help: "Write GUM, LitBank and OpenBoek as DocBins"
    script:
      - "python -m spacy_ilpcoref.training corpora assets corpus gum litbank openboek"
    deps: [assets/corpora.json]
    outputs: [corpus/gum-shippable.spacy, corpus/gum-shippable-ontonotes.spacy, corpus/litbank-train-gum-types.spacy]

  - name: train-transformer
    help: "Fine-tune a transformer from the hub with spacy train, as the teacher of the workflow all"
    script:
      - "python -m spacy train configs/transformer.cfg --output training/transformer --gpu-id ${vars.gpu}"
    deps: [configs/transformer.cfg, corpus/gum-shippable.spacy, corpus/gum-shippable-ontonotes.spacy, corpus/litbank-train-gum-types.spacy]
    outputs: [training/transformer/model-best]

  - name: label
    help: "Have the teacher label the raw text"
    script:
      - "python -m spacy_ilpcoref.training label assets training/transformer/model-best gap corpus/silver-gap.spacy"
      - "python -m spacy_ilpcoref.training label assets training/transformer/model-best news corpus/silver-news.spacy"
      - "python -m spacy_ilpcoref.training label assets training/transformer/model-best books corpus/silver-books.spacy"
    deps: [training/transformer/model-best]
    outputs: [corpus/silver-gap.spacy, corpus/silver-news.spacy, corpus/silver-books.spacy]

  - name: train
    help: "Train recurrent scorers"
    script:
      - "python -m spacy train configs/bundled.cfg --output training/bundled"
    deps: [configs/bundled.cfg, corpus/gum-shippable.spacy, corpus/gum-shippable-ontonotes.spacy, corpus/litbank-train-gum-types.spacy, corpus/silver-gap.spacy, corpus/silver-news.spacy, corpus/silver-books.spacy]
    outputs: [training/bundled/model-best]

  - name: evaluate
    help: "Assemble a pipeline and score it on the development data"
    script:
      - "python -m spacy assemble configs/package.cfg training/bundled/pipeline --paths.scores training/bundled/model-best"
      - "python -m spacy evaluate training/bundled/pipeline corpus/gum-dev.spacy --spans-key coref"
      - "python -m spacy_ilpcoref evaluate corpus/gum-dev.spacy --model training/bundled/model-best"

  - name: package
    help: "Build an installable pipeline in packages/"
    script:
      - "python -m spacy package training/bundled/pipeline packages --name ilpcoref --version ${vars.version} --build wheel --force"

  - name: bundle
    help: "Replace the weights inside spacy_ilpcoref with the trained ones"
    script:
      - "python -m spacy_ilpcoref.training bundle training/bundled/model-best spacy_ilpcoref/weights/bundled"

  - name: prepare
    help: "Read every source of the shipped weights as passages"
    script:
      - "python -m spacy_ilpcoref.training.distillation prepare"

  - name: seed
    help: "Train a small model on the complete corpora"
    script:
      - "python -m spacy_ilpcoref.training.distillation train seed"

  - name: teach
    help: "Have that model complete the partly marked sources, and train the teacher on all of them"
    script:
      - "python -m spacy_ilpcoref.training.distillation label seed-accurate *-train"
      - "python -m spacy_ilpcoref.training.distillation train teacher"

  - name: teacher-labels
    help: "Have the teacher label all mentions of the partly marked sources, and store that in assets/silver"
    script:
      - "python -m spacy_ilpcoref.training.distillation label teacher-base labels-train tne-train written-train gap-train"
      - "python -m spacy_ilpcoref.training.distillation store teacher-base"

  - name: train-default
    help: "Train the default model on the marks and on the teacher's labels in assets/silver"
    script:
      - "python -m spacy_ilpcoref.training.distillation restore teacher-base"
      - "python -m spacy_ilpcoref.training.distillation train first accurate"

  - name: label-raw
    help: "Have the default model label a part of each raw source, and store that in assets/silver"
    script:
      - "python -m spacy_ilpcoref.training.distillation label student-accurate raw-* --words 100000"
      - "python -m spacy_ilpcoref.training.distillation store student-accurate"

  - name: train-fast
    help: "Train the fast model on the same, and on the default model's labels of the raw sources"
    script:
      - "python -m spacy_ilpcoref.training.distillation restore teacher-base"
      - "python -m spacy_ilpcoref.training.distillation train broad fast"

  - name: bundle-students
    help: "Replace the weights inside spacy_ilpcoref with the students"
    script:
      - "python -m spacy_ilpcoref.training.distillation export student-accurate student-fast"
      - "python -m spacy_ilpcoref.training bundle training/distillation/student-accurate-scorers spacy_ilpcoref/weights/bundled"
      - "python -m spacy_ilpcoref.training bundle training/distillation/student-fast-scorers spacy_ilpcoref/weights/fast"

  - name: sources
    help: "Measure on the development data what each source of labels adds to a short run of the recurrent model"
    script:
      - "python -m spacy_ilpcoref.training.distillation restore teacher-base"
      - "python -m spacy_ilpcoref.training.distillation train with-nothing with-written with-labels with-tne with-gap"

  - name: tune
    help: "Fit the decoder's weights and the calibration of both shipped models, and store them with the solver's effort"
    script:
      - "python -m spacy_ilpcoref tune corpus/gum-dev.spacy corpus/litbank-dev.spacy --scores bundled --effort high --write"
      - "python -m spacy_ilpcoref tune corpus/gum-dev.spacy corpus/litbank-dev.spacy --scores fast --effort low --write"

  - name: tune-replacements
    help: "Fit the confidence of replacements for both shipped models, and the threshold below which they abstain"
    script:
      - "python -m spacy_ilpcoref.training corpora assets corpus held-out"
      - "python -m spacy_ilpcoref tune-replacements corpus/gum-dev.spacy corpus/labels-dev.spacy corpus/written-dev.spacy --held-out corpus/gum-unused.spacy --scores bundled --write"
      - "python -m spacy_ilpcoref tune-replacements corpus/gum-dev.spacy corpus/labels-dev.spacy corpus/written-dev.spacy --held-out corpus/gum-unused.spacy --scores fast --write"

  - name: package-transformer
    help: "Score that transformer, and build it as an installable pipeline"
    script:
      - "python -m spacy assemble configs/package.cfg training/transformer/pipeline --paths.scores training/transformer/model-best"
      - "python -m spacy evaluate training/transformer/pipeline corpus/gum-dev.spacy --spans-key coref"
      - "python -m spacy package training/transformer/pipeline packages --name ilpcoref_trf --version ${vars.version} --build wheel --force --meta-path configs/transformer-meta.json"

  - name: train-litbank
    help: "Train recurrent scorers on LitBank fold 0"
    script:
      - "python -m spacy train configs/litbank.cfg --output training/litbank"
    deps: [configs/litbank.cfg, corpus/litbank-train.spacy]
    outputs: [training/litbank/model-best]

  - name: report-litbank
    help: "Score it on the test split, with predicted and with gold mentions"
    script:
      - "python -m spacy_ilpcoref evaluate corpus/litbank-test.spacy --model training/litbank/model-best"
      - "python -m spacy_ilpcoref evaluate corpus/litbank-test.spacy --model training/litbank/model-best --gold-mentions"

  - name: train-dutch
    help: "Train Dutch scorers on OpenBoek"
    script:
      - "python -m spacy train configs/dutch.cfg --output training/dutch"
    deps: [configs/dutch.cfg, corpus/openboek-train.spacy]
    outputs: [training/dutch/model-best]

  - name: report-dutch
    help: "Score them on two held-out novels"
    script:
      - "python -m spacy_ilpcoref evaluate corpus/openboek-test.spacy --model training/dutch/model-best"

  - name: prepare-craft
    help: "Get CRAFT and GUM, and write their splits as DocBins"
    script:
      - "python -m spacy_ilpcoref.training assets assets craft gum ontogum-train"
      - "python -m spacy_ilpcoref.training corpora assets corpus craft gum"
    deps: [assets/corpora.json]
    outputs: [corpus/craft-train-20.spacy, corpus/craft-dev.spacy, corpus/craft-test.spacy, corpus/gum-dev.spacy]

  - name: craft-curve
    help: "Fine-tune on 2, 5 and 20 CRAFT articles, and score each result on held-out articles and on GUM"
    script:
      - "python benchmarks/craft.py test '${vars.scores}' ${vars.articles}"

  - name: tag
    help: "Add en_core_web_sm's tags, for the papers' models"
    script:
      - "python -m spacy_ilpcoref convert corpus/litbank-train.spacy corpus/tagged/litbank-train.spacy --tagger en_core_web_sm"
      - "python -m spacy_ilpcoref convert corpus/litbank-dev.spacy corpus/tagged/litbank-dev.spacy --tagger en_core_web_sm"
      - "python -m spacy_ilpcoref convert corpus/litbank-test.spacy corpus/tagged/litbank-test.spacy --tagger en_core_web_sm"
      - "python -m spacy_ilpcoref convert corpus/gum-train.spacy corpus/tagged/gum-train.spacy --tagger en_core_web_sm"
      - "python -m spacy_ilpcoref convert corpus/gum-dev.spacy corpus/tagged/gum-dev.spacy --tagger en_core_web_sm"
      - "python -m spacy_ilpcoref convert corpus/gum-test.spacy corpus/tagged/gum-test.spacy --tagger en_core_web_sm"
    deps: [corpus/gum-train.spacy, corpus/litbank-train.spacy]
    outputs: [corpus/tagged]

  - name: train-papers
    help: "Fit the papers' base models on gold mentions"
    script:
      - "python -m spacy train configs/papers.cfg --output training/papers-litbank --paths.train corpus/tagged/litbank-train.spacy --paths.dev corpus/tagged/litbank-dev.spacy"
      - "python -m spacy train configs/papers.cfg --output training/papers-gum --paths.train corpus/tagged/gum-train.spacy --paths.dev corpus/tagged/gum-dev.spacy"
    deps: [configs/papers.cfg, corpus/tagged]
    outputs: [training/papers-litbank, training/papers-gum]

  - name: tables
    help: "Print the papers' tables for their base models"
    script:
      - "python -m spacy_ilpcoref.training reproduce training/papers-litbank/model-last corpus/tagged/litbank-test.spacy results/papers-litbank.json"
      - "python -m spacy_ilpcoref.training reproduce training/papers-gum/model-last corpus/tagged/gum-test.spacy results/papers-gum.json"

  - name: tables-neural
    help: "Print the same tables for the neural scorers"
    script:
      - "python -m spacy_ilpcoref.training reproduce training/litbank/model-best corpus/litbank-test.spacy results/neural-litbank.json"
      - "python -m spacy_ilpcoref.training reproduce bundled corpus/gum-test.spacy results/neural-gum.json"
