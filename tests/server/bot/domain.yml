version: "3.1"
intents: [greet, order, choose_size, faq, nlu_fallback]
entities: [size, city]
slots:
  size: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: size}]}
  city: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: city}]}
responses:
  utter_greet:
  - text: Hello. Which size?
    buttons:
    - {title: Large, payload: '/choose_size{{"size": "large"}}'}
  utter_size: [{text: "Size is {size}."}]
  utter_order: [{text: "Sending it to {city}."}]
  utter_faq/hours: [{text: Nine to five.}]
  utter_faq/parking: [{text: Behind the shop.}]
  utter_lost: [{text: I did not get that.}]
