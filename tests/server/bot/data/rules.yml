version: "3.1"
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {rule: size, steps: [{intent: choose_size}, {action: utter_size}]}
- {rule: order, steps: [{intent: order}, {action: utter_order}]}
- {rule: faq, steps: [{intent: faq}, {action: utter_faq}]}
- {rule: lost, steps: [{intent: nlu_fallback}, {action: utter_lost}]}
