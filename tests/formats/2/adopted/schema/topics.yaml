# Topics that you want, other names for them, and names that are not topics.
#
# topics:
#   - name: Main mirror
#     aliases: [primary mirror]
# ignore: [Appendix]

# These are the titles of the wiki that was here. Delete any that you do not want.
topics:
- name: Lighthouse
- name: The ferry
  aliases:
  - Skarvik boat
