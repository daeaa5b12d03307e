version: "3.1"
nlu:
# Small talk
- intent: greet
  examples: |
    - hello
    - good morning
    - hi there
    - hey
    - good evening
- intent: order
  examples: |
    - send a pizza to [Paris](city)
    - I want a pizza delivered to [Rome](city)
    - order a pizza for my office in [Oslo](city)
    - deliver two pizzas please
    - is parking free
    - can I order a pizza
- lookup: city
  examples: |
    - Paris
    - Rome
    - Oslo
