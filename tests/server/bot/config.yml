recipe: default.v1
assistant_id: shop
language: en
pipeline:
- name: WhitespaceTokenizer
- name: RegexEntityExtractor
- name: EntitySynonymMapper
policies:
- name: RulePolicy
