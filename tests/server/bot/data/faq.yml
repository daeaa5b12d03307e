version: "3.1"
nlu:
- intent: faq/hours
  metadata: {owner: desk}
  examples: |
    - when are you open
    - what time do you close
    - opening hours please
    - are you open on sunday
    - what are your hours
- intent: faq/parking
  examples: |
    - where can I park
    - is there a car park
    - do you have parking
    - where do I leave my car
