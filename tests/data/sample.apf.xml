<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.dtd">
<source_file URI="sample.sgm">
<document DOCID="sample">
<entity ID="E1" TYPE="person">
  <entity_mention ID="E1-1"><extent><charseq START="1" END="5">Marta</charseq></extent></entity_mention>
  <entity_mention ID="E1-2"><extent><charseq START="12" END="14">her</charseq></extent></entity_mention>
  <entity_mention ID="E1-3"><extent><charseq START="23" END="25">She</charseq></extent></entity_mention>
</entity>
<entity ID="E2">
  <entity_type>object</entity_type>
  <entity_mention ID="E2-1"><extent><charseq><start>12</start><end>20</end></charseq></extent></entity_mention>
  <entity_mention ID="E2-2"><extent><charseq><start>40</start><end>41</end></charseq></extent></entity_mention>
</entity>
</document>
</source_file>
