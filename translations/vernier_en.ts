<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="en">
<context>
    <name>Tasks</name>
    <message numerus="yes">
        <source>%1: %n step(s), and a saved model.</source>
        <translation>
            <numerusform>%1: %n step, and a saved model.</numerusform>
            <numerusform>%1: %n steps, and a saved model.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1: %n step(s), and no saved model.</source>
        <translation>
            <numerusform>%1: %n step, and no saved model.</numerusform>
            <numerusform>%1: %n steps, and no saved model.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Stopped after %n step(s).</source>
        <translation>
            <numerusform>Stopped after %n step.</numerusform>
            <numerusform>Stopped after %n steps.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Finished %n step(s).</source>
        <translation>
            <numerusform>Finished %n step.</numerusform>
            <numerusform>Finished %n steps.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>Words</name>
    <message numerus="yes">
        <source>%n example(s)</source>
        <translation>
            <numerusform>%n example</numerusform>
            <numerusform>%n examples</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::views::ArenasPlot</name>
    <message numerus="yes">
        <source>Reused in place by %n more tensor(s), the last being %1</source>
        <translation>
            <numerusform>Reused in place by %n more tensor, the last being %1</numerusform>
            <numerusform>Reused in place by %n more tensors, the last being %1</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::views::ModuleModel</name>
    <message numerus="yes">
        <source>%n like layer(s), summed here; the rows below are the first one&apos;s</source>
        <translation>
            <numerusform>%n like layer, summed here; the rows below are the first one&apos;s</numerusform>
            <numerusform>%n like layers, summed here; the rows below are the first one&apos;s</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::views::Strip</name>
    <message numerus="yes">
        <source>CPU, %n thread(s)</source>
        <translation>
            <numerusform>CPU, %n thread</numerusform>
            <numerusform>CPU, %n threads</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Chatter</name>
    <message numerus="yes">
        <source>%n token(s)</source>
        <translation>
            <numerusform>%n token</numerusform>
            <numerusform>%n tokens</numerusform>
        </translation>
    </message>
</context>
</TS>
