# Topics that you want, other names for them, and names that are not topics.
#
# topics:
#   - name: Main mirror
#     aliases: [primary mirror]
# ignore: [Appendix]
