# Questions that every rebuild must answer, each with text that its answer contains.
#
# - question: How wide is the main mirror?
#   expect: 600 mm
