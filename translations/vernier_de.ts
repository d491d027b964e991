<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<!-- Machine-translated by a language model. No native speaker has reviewed it. -->
<TS version="2.1" language="de" sourcelanguage="en">
<context>
    <name>Aspect</name>
    <message>
        <source>Parameters</source>
        <translation>Parameter</translation>
    </message>
    <message>
        <source>Activations</source>
        <translation>Aktivierungen</translation>
    </message>
    <message>
        <source>Activation gradients</source>
        <translation>Aktivierungsgradienten</translation>
    </message>
    <message>
        <source>Gradients</source>
        <translation>Gradienten</translation>
    </message>
    <message>
        <source>Optimizer state</source>
        <translation>Optimiererzustand</translation>
    </message>
    <message>
        <source>Matmul input</source>
        <translation>Matmul-Eingabe</translation>
    </message>
    <message>
        <source>Accumulation</source>
        <translation>Akkumulation</translation>
    </message>
</context>
<context>
    <name>BoxLooks</name>
    <message>
        <source>%1, again</source>
        <translation>%1, erneut</translation>
    </message>
    <message>
        <source>A box has the colour of its result&apos;s type.</source>
        <translation>Ein Kasten hat die Farbe des Typs seines Ergebnisses.</translation>
    </message>
    <message>
        <source>The stronger the colour, the more bytes a box writes, over all of its layers (predicted).</source>
        <translation>Je kräftiger die Farbe, desto mehr Bytes schreibt ein Kasten über alle seine Schichten (vorhergesagt).</translation>
    </message>
    <message>
        <source>The stronger the colour, the longer a box takes, over all of its layers (measured).</source>
        <translation>Je kräftiger die Farbe, desto länger braucht ein Kasten über alle seine Schichten (gemessen).</translation>
    </message>
    <message>
        <source>The stronger the colour, the larger a box&apos;s share of this phase&apos;s time (predicted). Profile, in the Roofline panel, measures it.</source>
        <translation>Je kräftiger die Farbe, desto größer der Anteil eines Kastens an der Zeit dieser Phase (vorhergesagt). „Profil“ im Bereich Roofline misst ihn.</translation>
    </message>
    <message>
        <source>The worst tensor of each box at step %1 (measured). It loses if over 1% of it underflows or over 10% of its updates are lost, and is broken if any of it overflows or is not finite.</source>
        <translation>Der schlechteste Tensor jedes Kastens in Schritt %1 (gemessen). Er verliert, wenn über 1% davon unterläuft oder über 10% seiner Aktualisierungen verloren gehen, und ist defekt, wenn etwas davon überläuft oder nicht endlich ist.</translation>
    </message>
    <message>
        <source>No step is probed yet. Train the model, or open a run.</source>
        <translation>Noch ist kein Schritt untersucht. Trainieren Sie das Modell, oder öffnen Sie einen Lauf.</translation>
    </message>
    <message>
        <source>sound</source>
        <translation>gesund</translation>
    </message>
    <message>
        <source>loses</source>
        <translation>verliert</translation>
    </message>
    <message>
        <source>broken</source>
        <translation>defekt</translation>
    </message>
</context>
<context>
    <name>Detached</name>
    <message>
        <source>A GPU that is only planned for cannot run anything. Clear Plan for GPU.</source>
        <translation>Auf einer Karte, für die nur geplant wird, kann nichts laufen. Leeren Sie „Für Karte planen“.</translation>
    </message>
    <message>
        <source>The program vernier is neither beside the workbench nor on the PATH.</source>
        <translation>Das Programm vernier liegt weder neben der Werkbank noch im PATH.</translation>
    </message>
    <message>
        <source>It runs as process %1, and its output goes to %2</source>
        <translation>Er läuft als Prozess %1, und seine Ausgabe geht nach %2</translation>
    </message>
</context>
<context>
    <name>Inspection</name>
    <message>
        <source>The training plan does not store this tensor. A fused kernel keeps such values to itself, so they take no memory.</source>
        <translation>Der Trainingsplan speichert diesen Tensor nicht. Ein fusionierter Kernel behält solche Werte für sich, sodass sie keinen Speicher belegen.</translation>
    </message>
    <message>
        <source>In the module</source>
        <translation>Im Modul</translation>
    </message>
    <message>
        <source>Type: %1</source>
        <translation>Typ: %1</translation>
    </message>
    <message>
        <source>Its class in the policy: %1.</source>
        <translation>Seine Klasse in der Richtlinie: %1.</translation>
    </message>
    <message>
        <source>No policy changes an integer.</source>
        <translation>Keine Richtlinie ändert eine Ganzzahl.</translation>
    </message>
    <message>
        <source>Place: %1 (predicted)</source>
        <translation>Platz: %1 (vorhergesagt)</translation>
    </message>
    <message>
        <source>In the arena %1, at offset %2. That is %3 of the arena.</source>
        <translation>In der Arena %1, bei Offset %2. Das sind %3 der Arena.</translation>
    </message>
    <message>
        <source>It has this place for the whole run.</source>
        <translation>Er hat diesen Platz während des ganzen Laufs.</translation>
    </message>
    <message>
        <source>The place is taken from %1 until its last use in %2.</source>
        <translation>Der Platz ist von %1 bis zur letzten Verwendung in %2 belegt.</translation>
    </message>
    <message>
        <source>So it adds to the peak.</source>
        <translation>Er trägt also zur Spitze bei.</translation>
    </message>
    <message>
        <source>So it is not live at the peak.</source>
        <translation>An der Spitze lebt er also nicht.</translation>
    </message>
    <message>
        <source>It is computed a second time, so that the first need not be kept.</source>
        <translation>Er wird ein zweites Mal berechnet, damit der erste nicht aufbewahrt werden muss.</translation>
    </message>
    <message>
        <source>It shares the place of</source>
        <translation>Er teilt den Platz von</translation>
    </message>
    <message>
        <source>Cost: %1 (predicted)</source>
        <translation>Kosten: %1 (vorhergesagt)</translation>
    </message>
    <message>
        <source>It is written by %1, which moves %2.</source>
        <translation>Geschrieben wird er von %1; dabei werden %2 bewegt.</translation>
    </message>
    <message>
        <source>It is first read by %1, which moves %2.</source>
        <translation>Zuerst gelesen wird er von %1; dabei werden %2 bewegt.</translation>
    </message>
    <message>
        <source>It multiplies in %1 (emulated).</source>
        <translation>Multipliziert wird in %1 (emuliert).</translation>
    </message>
    <message>
        <source>It multiplies in %1.</source>
        <translation>Multipliziert wird in %1.</translation>
    </message>
    <message>
        <source>unconstrained</source>
        <translation>unbestimmt</translation>
    </message>
    <message>
        <source>compute</source>
        <translation>Rechnen</translation>
    </message>
    <message>
        <source>launch</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>Its roof is %1, and %2 of its time is above that (predicted).</source>
        <translation>Sein Dach ist %1, und %2 seiner Zeit liegen darüber (vorhergesagt).</translation>
    </message>
    <message>
        <source>Kernel %1: %2</source>
        <translation>Kernel %1: %2</translation>
    </message>
    <message>
        <source>That takes %1 (measured).</source>
        <translation>Das dauert %1 (gemessen).</translation>
    </message>
    <message>
        <source>That is %1 of a step&apos;s time (predicted). Profile, in the Roofline panel, measures it.</source>
        <translation>Das sind %1 der Zeit eines Schritts (vorhergesagt). „Profil“ im Bereich Roofline misst es.</translation>
    </message>
    <message>
        <source>At step %1 of the run (measured)</source>
        <translation>In Schritt %1 des Laufs (gemessen)</translation>
    </message>
    <message>
        <source>In %1, its largest finite magnitude was %2. %3 of it underflowed, %4 overflowed and %5 was not finite.</source>
        <translation>In %1 war sein größter endlicher Betrag %2. %3 davon liefen unter, %4 liefen über, und %5 waren nicht endlich.</translation>
    </message>
    <message>
        <source>Made from</source>
        <translation>Entsteht aus</translation>
    </message>
    <message>
        <source>Goes into</source>
        <translation>Geht ein in</translation>
    </message>
    <message>
        <source>%1 in %2.</source>
        <translation>%1 in %2.</translation>
    </message>
    <message>
        <source>Types</source>
        <translation>Typen</translation>
    </message>
    <message>
        <source>Memory at the peak (predicted)</source>
        <translation>Speicher an der Spitze (vorhergesagt)</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1: %2</translation>
    </message>
    <message>
        <source>and %1 more</source>
        <translation>und %1 weitere</translation>
    </message>
    <message>
        <source>step %1 (%2, %3)</source>
        <translation>Schritt %1 (%2, %3)</translation>
    </message>
</context>
<context>
    <name>Notice</name>
    <message>
        <source>Dismiss</source>
        <translation>Ausblenden</translation>
    </message>
</context>
<context>
    <name>Panels</name>
    <message>
        <source>Home</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>Graph</source>
        <translation>Graph</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>Speicher</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>Genauigkeit</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>Daten</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>Numerics</source>
        <translation>Numerik</translation>
    </message>
    <message>
        <source>Roofline</source>
        <translation>Roofline</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>Vergleichen</translation>
    </message>
    <message>
        <source>Generate</source>
        <translation>Generieren</translation>
    </message>
    <message>
        <source>Parity</source>
        <translation>Parität</translation>
    </message>
</context>
<context>
    <name>Sheet</name>
    <message>
        <source>&lt;p&gt;These are the first %1 of %2 rows.&lt;/p&gt;</source>
        <translation>&lt;p&gt;Dies sind die ersten %1 von %2 Zeilen.&lt;/p&gt;</translation>
    </message>
</context>
<context>
    <name>Tasks</name>
    <message numerus="yes">
        <source>%1: %n step(s), and a saved model.</source>
        <translation>
            <numerusform>%1: %n Schritt und ein gespeichertes Modell.</numerusform>
            <numerusform>%1: %n Schritte und ein gespeichertes Modell.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1: %n step(s), and no saved model.</source>
        <translation>
            <numerusform>%1: %n Schritt und kein gespeichertes Modell.</numerusform>
            <numerusform>%1: %n Schritte und kein gespeichertes Modell.</numerusform>
        </translation>
    </message>
    <message>
        <source>It diverged; the Numerics panel says why.</source>
        <translation>Er ist divergiert; der Bereich Numerik sagt, warum.</translation>
    </message>
    <message numerus="yes">
        <source>Stopped after %n step(s).</source>
        <translation>
            <numerusform>Nach %n Schritt angehalten.</numerusform>
            <numerusform>Nach %n Schritten angehalten.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Finished %n step(s).</source>
        <translation>
            <numerusform>%n Schritt abgeschlossen.</numerusform>
            <numerusform>%n Schritte abgeschlossen.</numerusform>
        </translation>
    </message>
    <message>
        <source>The validation loss went from %1 to %2 (measured).</source>
        <translation>Der Validierungsverlust ging von %1 auf %2 (gemessen).</translation>
    </message>
    <message>
        <source>The adapter is in %1</source>
        <translation>Der Adapter liegt in %1</translation>
    </message>
    <message>
        <source>The model is in %1</source>
        <translation>Das Modell liegt in %1</translation>
    </message>
    <message>
        <source>A step takes %1 s (measured). All %2 steps would take %3 (predicted).</source>
        <translation>Ein Schritt dauert %1 s (gemessen). Alle %2 Schritte würden %3 dauern (vorhergesagt).</translation>
    </message>
    <message>
        <source>Exported to %1. Loaded again, its weights differ by %2 of their norm and its logits by %3 (measured).</source>
        <translation>Nach %1 exportiert. Erneut geladen, weichen die Gewichte um %2 ihrer Norm ab und die Logits um %3 (gemessen).</translation>
    </message>
    <message>
        <source>Stopped. New tokens: %1</source>
        <translation>Angehalten. Neue Tokens: %1</translation>
    </message>
    <message>
        <source>New tokens: %1</source>
        <translation>Neue Tokens: %1</translation>
    </message>
    <message>
        <source>, at %1 tokens/s</source>
        <translation>, mit %1 Tokens/s</translation>
    </message>
    <message>
        <source> (measured).</source>
        <translation> (gemessen).</translation>
    </message>
    <message>
        <source>The winner is applied. Its error is %1 on the search&apos;s rows and %2 on unseen ones (measured). Click a point to apply another.</source>
        <translation>Der Sieger ist übernommen. Sein Fehler beträgt %1 auf den Zeilen der Suche und %2 auf ungesehenen (gemessen). Klicken Sie auf einen Punkt, um einen anderen zu übernehmen.</translation>
    </message>
    <message>
        <source>Every layer agrees, on %1 tokens (measured).</source>
        <translation>Jede Schicht stimmt überein, auf %1 Tokens (gemessen).</translation>
    </message>
    <message>
        <source>%1 is the first layer to depart, by %2 (measured) where %3 is allowed.</source>
        <translation>%1 weicht als erste Schicht ab, um %2 (gemessen), wo %3 erlaubt ist.</translation>
    </message>
    <message>
        <source>The demo&apos;s model answers %1% of %2 held-out questions exactly (measured).</source>
        <translation>Das Modell der Demo beantwortet %1% von %2 zurückgehaltenen Fragen exakt (gemessen).</translation>
    </message>
    <message>
        <source>Exported to %1. Loaded again, its weights differ by %2 of their norm (measured).</source>
        <translation>Nach %1 exportiert. Erneut geladen weichen die Gewichte um %2 ihrer Norm ab (gemessen).</translation>
    </message>
    <message>
        <source>The demo&apos;s model is right on %1% of %2 test images (measured).</source>
        <translation>Das Modell der Demo erkennt %1% von %2 Testbildern richtig (gemessen).</translation>
    </message>
    <message>
        <source>Exported to %1</source>
        <translation>Nach %1 exportiert</translation>
    </message>
    <message>
        <source>The weights of step %1 are kept, since the validation loss rose after it.</source>
        <translation>Die Gewichte von Schritt %1 werden behalten, da der Validierungsverlust danach stieg.</translation>
    </message>
    <message>
        <source>It keeps %1% of the fine-tune.</source>
        <translation>%1 % des Feintunings bleiben erhalten.</translation>
    </message>
    <message>
        <source>It ended early, since the validation loss had stopped falling.</source>
        <translation>Er endete vorzeitig, da der Validierungsverlust nicht mehr sank.</translation>
    </message>
    <message>
        <source>Prompts that were scored: %1.</source>
        <translation>Bewertete Prompts: %1.</translation>
    </message>
    <message>
        <source>The learning rate is now %1.</source>
        <translation>Die Lernrate ist jetzt %1.</translation>
    </message>
</context>
<context>
    <name>Words</name>
    <message>
        <source>forward</source>
        <translation>vorwärts</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>rückwärts</translation>
    </message>
    <message>
        <source>optimizer</source>
        <translation>Optimierer</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>Gewichte</translation>
    </message>
    <message>
        <source>Gradients</source>
        <translation>Gradienten</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>Optimierer</translation>
    </message>
    <message>
        <source>Activations</source>
        <translation>Aktivierungen</translation>
    </message>
    <message>
        <source>KV cache</source>
        <translation>KV-Cache</translation>
    </message>
    <message>
        <source>Calibrating</source>
        <translation>Kalibrieren</translation>
    </message>
    <message>
        <source>Checking the cache</source>
        <translation>Cache prüfen</translation>
    </message>
    <message>
        <source>Comparing layers</source>
        <translation>Schichten vergleichen</translation>
    </message>
    <message>
        <source>Comparing weights</source>
        <translation>Gewichte vergleichen</translation>
    </message>
    <message>
        <source>Counting</source>
        <translation>Zählen</translation>
    </message>
    <message>
        <source>Evaluating</source>
        <translation>Auswerten</translation>
    </message>
    <message>
        <source>Drawing weights</source>
        <translation>Gewichte ziehen</translation>
    </message>
    <message>
        <source>Loading weights</source>
        <translation>Gewichte laden</translation>
    </message>
    <message>
        <source>Timing steps</source>
        <translation>Schritte messen</translation>
    </message>
    <message>
        <source>Profiling</source>
        <translation>Profil erstellen</translation>
    </message>
    <message>
        <source>Reading</source>
        <translation>Lesen</translation>
    </message>
    <message>
        <source>Reading the prompt</source>
        <translation>Prompt lesen</translation>
    </message>
    <message>
        <source>Timing layouts</source>
        <translation>Layouts messen</translation>
    </message>
    <message>
        <source>Timing products</source>
        <translation>Produkte messen</translation>
    </message>
    <message>
        <source>Tokenizing</source>
        <translation>Tokenisieren</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>Tuning kernels</source>
        <translation>Kernel abstimmen</translation>
    </message>
    <message>
        <source>Searching for a policy</source>
        <translation>Richtlinie suchen</translation>
    </message>
    <message>
        <source>Downloading %1</source>
        <translation>%1 herunterladen</translation>
    </message>
    <message>
        <source>%1: %2 of %3</source>
        <translation>%1: %2 von %3</translation>
    </message>
    <message>
        <source>%1: %2 of %3 steps</source>
        <translation>%1: %2 von %3 Schritten</translation>
    </message>
    <message>
        <source>%1: %2 of %3 rows</source>
        <translation>%1: %2 von %3 Zeilen</translation>
    </message>
    <message>
        <source>%1: %2 of %3 cases</source>
        <translation>%1: %2 von %3 Fällen</translation>
    </message>
    <message>
        <source>%1 tokens/s (measured)</source>
        <translation>%1 Tokens/s (gemessen)</translation>
    </message>
    <message>
        <source>%1 left (predicted)</source>
        <translation>noch %1 (vorhergesagt)</translation>
    </message>
    <message>
        <source>It is pinned.</source>
        <translation>Er ist fixiert.</translation>
    </message>
    <message>
        <source>The last rule that matches is %1.</source>
        <translation>Die letzte passende Regel ist %1.</translation>
    </message>
    <message>
        <source>No policy can change it: %1.</source>
        <translation>Keine Richtlinie kann ihn ändern: %1.</translation>
    </message>
    <message>
        <source>No rule matches, so it has the policy&apos;s default.</source>
        <translation>Keine Regel passt, also gilt die Vorgabe der Richtlinie.</translation>
    </message>
    <message>
        <source>No rule matches: %1.</source>
        <translation>Keine Regel passt: %1.</translation>
    </message>
    <message>
        <source>To fit, it recomputes activations, for about %1 more time (predicted).</source>
        <translation>Damit es passt, werden Aktivierungen neu berechnet, für etwa %1 mehr Zeit (vorhergesagt).</translation>
    </message>
    <message>
        <source>To fit, it takes the loss in chunks of at most %1 tokens.</source>
        <translation>Damit es passt, wird der Verlust in Stücken von höchstens %1 Tokens berechnet.</translation>
    </message>
    <message>
        <source>Checking weights</source>
        <translation>Gewichte prüfen</translation>
    </message>
    <message>
        <source>Loading a checkpoint</source>
        <translation>Checkpoint laden</translation>
    </message>
    <message>
        <source>Saving the adapter</source>
        <translation>Adapter speichern</translation>
    </message>
    <message>
        <source>Saving a checkpoint</source>
        <translation>Checkpoint speichern</translation>
    </message>
    <message>
        <source>Saving the model</source>
        <translation>Modell speichern</translation>
    </message>
    <message>
        <source>%1 targets/s (measured)</source>
        <translation>%1 Ziele/s (gemessen)</translation>
    </message>
    <message>
        <source>%1 × %2 tokens</source>
        <translation>%1 × %2 Tokens</translation>
    </message>
    <message numerus="yes">
        <source>%n example(s)</source>
        <translation>
            <numerusform>%n Beispiel</numerusform>
            <numerusform>%n Beispiele</numerusform>
        </translation>
    </message>
    <message>
        <source>To fit, it takes micro-batches of at most %1 tokens.</source>
        <translation>Damit es passt, nimmt es Mikro-Batches von höchstens %1 Token.</translation>
    </message>
    <message>
        <source>To fit, it takes its rows %1 at a time, in %2 micro-batches a step.</source>
        <translation>Damit es passt, nimmt es je %1 Zeilen, in %2 Mikro-Batches pro Schritt.</translation>
    </message>
    <message>
        <source>With %1 it would fit, in %2.</source>
        <translation>Mit %1 würde es passen, in %2.</translation>
    </message>
    <message>
        <source>about %1 × %2 tokens</source>
        <translation>etwa %1 × %2 Token</translation>
    </message>
</context>
<context>
    <name>vernier::views::ArenasPlot</name>
    <message>
        <source>Arenas</source>
        <translation>Arenen</translation>
    </message>
    <message>
        <source>step of the plan</source>
        <translation>Schritt des Plans</translation>
    </message>
    <message>
        <source>offset (%1)</source>
        <translation>Offset (%1)</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1: %2</translation>
    </message>
    <message>
        <source>%1, of which %2 is live at step %3 (predicted)</source>
        <translation>%1, davon leben %2 in Schritt %3 (vorhergesagt)</translation>
    </message>
    <message>
        <source>%1 at offset %2, from step %3 to %4</source>
        <translation>%1 bei Offset %2, von Schritt %3 bis %4</translation>
    </message>
    <message numerus="yes">
        <source>Reused in place by %n more tensor(s), the last being %1</source>
        <translation>
            <numerusform>Am selben Platz von %n weiteren Tensor genutzt, zuletzt von %1</numerusform>
            <numerusform>Am selben Platz von %n weiteren Tensoren genutzt, zuletzt von %1</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::views::BadRowTable</name>
    <message>
        <source>Line</source>
        <translation>Zeile</translation>
    </message>
    <message>
        <source>Cause</source>
        <translation>Ursache</translation>
    </message>
    <message>
        <source>Record</source>
        <translation>Datensatz</translation>
    </message>
</context>
<context>
    <name>vernier::views::BandwidthPlot</name>
    <message>
        <source>working set</source>
        <translation>Arbeitsmenge</translation>
    </message>
    <message>
        <source>GB/s (measured)</source>
        <translation>GB/s (gemessen)</translation>
    </message>
    <message>
        <source>Bandwidth against working set</source>
        <translation>Bandbreite über der Arbeitsmenge</translation>
    </message>
    <message>
        <source>fitted levels</source>
        <translation>angepasste Ebenen</translation>
    </message>
</context>
<context>
    <name>vernier::views::BudgetBar</name>
    <message>
        <source>Memory against the budget</source>
        <translation>Speicher im Verhältnis zum Budget</translation>
    </message>
    <message>
        <source>predicted: %1</source>
        <translation>vorhergesagt: %1</translation>
    </message>
    <message>
        <source>budget: %1</source>
        <translation>Budget: %1</translation>
    </message>
    <message>
        <source>available: %1</source>
        <translation>verfügbar: %1</translation>
    </message>
    <message>
        <source>measured: %1</source>
        <translation>gemessen: %1</translation>
    </message>
</context>
<context>
    <name>vernier::views::ComparePanel</name>
    <message>
        <source>Each run that you open or train is added here. Add another, or queue a sweep, to see their curves together and the options in which they differ.</source>
        <translation>Jeder Lauf, den Sie öffnen oder trainieren, kommt hierher. Fügen Sie einen weiteren hinzu oder reihen Sie eine Versuchsreihe ein, um die Kurven gemeinsam und die abweichenden Optionen zu sehen.</translation>
    </message>
    <message>
        <source>The runs&apos; results and differences</source>
        <translation>Ergebnisse und Unterschiede der Läufe</translation>
    </message>
    <message>
        <source>What the curves show</source>
        <translation>Was die Kurven zeigen</translation>
    </message>
    <message>
        <source>&amp;Add a run…</source>
        <translation>&amp;Lauf hinzufügen…</translation>
    </message>
    <message>
        <source>Choose a run&apos;s folder</source>
        <translation>Ordner eines Laufs wählen</translation>
    </message>
    <message>
        <source>&amp;Read again</source>
        <translation>&amp;Neu einlesen</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>Öffnen</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>Entfernen</translation>
    </message>
    <message>
        <source>&amp;Sweep…</source>
        <translation>&amp;Versuchsreihe…</translation>
    </message>
    <message>
        <source>finished</source>
        <translation>abgeschlossen</translation>
    </message>
    <message>
        <source>diverged</source>
        <translation>divergiert</translation>
    </message>
    <message>
        <source>unfinished</source>
        <translation>unvollständig</translation>
    </message>
    <message>
        <source>%1 (emulated)</source>
        <translation>%1 (emuliert)</translation>
    </message>
    <message>
        <source>State</source>
        <translation>Zustand</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>Schritte</translation>
    </message>
    <message>
        <source>Last loss (measured)</source>
        <translation>Letzter Verlust (gemessen)</translation>
    </message>
    <message>
        <source>Validation loss (measured)</source>
        <translation>Validierungsverlust (gemessen)</translation>
    </message>
    <message>
        <source>Tokens/s (measured)</source>
        <translation>Tokens/s (gemessen)</translation>
    </message>
    <message>
        <source>Peak memory (measured)</source>
        <translation>Speicherspitze (gemessen)</translation>
    </message>
    <message>
        <source>Peak memory (predicted)</source>
        <translation>Speicherspitze (vorhergesagt)</translation>
    </message>
</context>
<context>
    <name>vernier::views::ComparePlot</name>
    <message>
        <source>The runs&apos; curves</source>
        <translation>Die Kurven der Läufe</translation>
    </message>
    <message>
        <source>Training loss</source>
        <translation>Trainingsverlust</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>Gradient norm</source>
        <translation>Gradientennorm</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>Speed</source>
        <translation>Tempo</translation>
    </message>
    <message>
        <source>norm (measured)</source>
        <translation>Norm (gemessen)</translation>
    </message>
    <message>
        <source>learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>tokens/s (measured)</source>
        <translation>Tokens/s (gemessen)</translation>
    </message>
    <message>
        <source>%1 (emulated)</source>
        <translation>%1 (emuliert)</translation>
    </message>
    <message>
        <source>loss per target (measured)</source>
        <translation>Verlust pro Ziel (gemessen)</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataColumns</name>
    <message>
        <source>Columns</source>
        <translation>Spalten</translation>
    </message>
    <message>
        <source>Token ids</source>
        <translation>Token-IDs</translation>
    </message>
    <message>
        <source>Messages</source>
        <translation>Nachrichten</translation>
    </message>
    <message>
        <source>ShareGPT conversation</source>
        <translation>ShareGPT-Gespräch</translation>
    </message>
    <message>
        <source>Instruction and output</source>
        <translation>Anweisung und Ausgabe</translation>
    </message>
    <message>
        <source>Prompt and completion</source>
        <translation>Prompt und Vervollständigung</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>Text</translation>
    </message>
    <message>
        <source>Kind of record</source>
        <translation>Art des Datensatzes</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>Wählen…</translation>
    </message>
    <message>
        <source>By &amp;name</source>
        <translation>Nach Na&amp;men</translation>
    </message>
    <message>
        <source>The column for %1</source>
        <translation>Die Spalte für %1</translation>
    </message>
    <message>
        <source>(none)</source>
        <translation>(keine)</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataLengths</name>
    <message>
        <source>whole</source>
        <translation>vollständig</translation>
    </message>
    <message>
        <source>tokens in a record</source>
        <translation>Tokens in einem Datensatz</translation>
    </message>
    <message>
        <source>records (measured)</source>
        <translation>Datensätze (gemessen)</translation>
    </message>
    <message>
        <source>Histogram of the records&apos; lengths</source>
        <translation>Histogramm der Datensatzlängen</translation>
    </message>
    <message>
        <source>sequence length, %L1</source>
        <translation>Sequenzlänge, %L1</translation>
    </message>
    <message>
        <source>longer than a row</source>
        <translation>länger als eine Zeile</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataPanel</name>
    <message>
        <source>&amp;Read again</source>
        <translation>&amp;Neu einlesen</translation>
    </message>
    <message>
        <source>Bad records</source>
        <translation>Fehlerhafte Datensätze</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>Zeilen</translation>
    </message>
    <message>
        <source>The model learns to write what is blue and underlined. It only reads the rest.</source>
        <translation>Das Modell lernt zu schreiben, was blau und unterstrichen ist. Den Rest liest es nur.</translation>
    </message>
    <message>
        <source>%1, read as %2.</source>
        <translation>%1, gelesen als %2.</translation>
    </message>
    <message>
        <source>Rows: %L1. Tokens: %L2, of which %L3 are targets.</source>
        <translation>Zeilen: %L1. Tokens: %L2, davon %L3 Ziele.</translation>
    </message>
    <message>
        <source>Rows with no targets: %L1.</source>
        <translation>Zeilen ohne Ziele: %L1.</translation>
    </message>
    <message>
        <source>Bad records: %L1 shown of %L2</source>
        <translation>Fehlerhafte Datensätze: %L1 von %L2 gezeigt</translation>
    </message>
    <message>
        <source>Rows: %L1 shown of %L2</source>
        <translation>Zeilen: %L1 von %L2 gezeigt</translation>
    </message>
    <message>
        <source>Open a model, and choose a file for Data in the Training panel.</source>
        <translation>Öffnen Sie ein Modell, und wählen Sie im Bereich Training eine Datei für „Daten“.</translation>
    </message>
    <message>
        <source>Replies whose reasoning the template keeps from being learned: %L1.</source>
        <translation>Antworten, deren Gedankengang die Vorlage vom Lernen ausschließt: %L1.</translation>
    </message>
    <message>
        <source>Records that are too long: %L1, of which %L2 are left out. They lose %L3 targets; a sequence length of %L4 would keep all.</source>
        <translation>Zu lange Datensätze: %L1, davon %L2 ausgelassen. Sie verlieren %L3 Ziele; eine Sequenzlänge von %L4 behielte alle.</translation>
    </message>
    <message>
        <source>Rows are never padded. Packing would join them into %L1, for fewer steps.</source>
        <translation>Zeilen werden nie aufgefüllt. Packen würde sie zu %L1 zusammenfassen, für weniger Schritte.</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataRowTable</name>
    <message>
        <source>Row</source>
        <translation>Zeile</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Tokens</translation>
    </message>
    <message>
        <source>Targets</source>
        <translation>Ziele</translation>
    </message>
    <message>
        <source>Truncated</source>
        <translation>Gekürzt</translation>
    </message>
    <message>
        <source>Learned</source>
        <translation>Gelernt</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataTokens</name>
    <message>
        <source>The tokens of the selected row</source>
        <translation>Die Tokens der gewählten Zeile</translation>
    </message>
    <message>
        <source>position %1, id %2</source>
        <translation>Position %1, ID %2</translation>
    </message>
    <message>
        <source> … truncated tokens: %L1</source>
        <translation> … abgeschnittene Tokens: %L1</translation>
    </message>
</context>
<context>
    <name>vernier::views::DiagramLayouter</name>
    <message>
        <source>The drawing needs Graphviz&apos;s program dot, which was not found. Install the package graphviz, or choose Table above.</source>
        <translation>Die Zeichnung braucht das Programm dot von Graphviz, das nicht gefunden wurde. Installieren Sie das Paket graphviz, oder wählen Sie oben „Tabelle“.</translation>
    </message>
    <message>
        <source>Graphviz could not lay this out. Fold some modules, or choose Table above.</source>
        <translation>Graphviz konnte dies nicht anordnen. Klappen Sie einige Module zu, oder wählen Sie oben „Tabelle“.</translation>
    </message>
</context>
<context>
    <name>vernier::views::DrawingView</name>
    <message>
        <source>The drawing of the graph</source>
        <translation>Die Zeichnung des Graphen</translation>
    </message>
    <message>
        <source>The arrow keys go from box to box, Enter folds or unfolds, and plus and minus zoom.</source>
        <translation>Die Pfeiltasten gehen von Kasten zu Kasten, die Eingabetaste klappt auf oder zu, Plus und Minus zoomen.</translation>
    </message>
</context>
<context>
    <name>vernier::views::Finder</name>
    <message>
        <source>Find a tensor or a module</source>
        <translation>Tensor oder Modul suchen</translation>
    </message>
    <message>
        <source>Nothing in the plan has such a name.</source>
        <translation>Nichts im Plan hat einen solchen Namen.</translation>
    </message>
</context>
<context>
    <name>vernier::views::FindingsPage</name>
    <message>
        <source>Findings</source>
        <translation>Befunde</translation>
    </message>
</context>
<context>
    <name>vernier::views::FrontierPlot</name>
    <message>
        <source>predicted</source>
        <translation>vorhergesagt</translation>
    </message>
    <message>
        <source>measured</source>
        <translation>gemessen</translation>
    </message>
    <message>
        <source>this policy (predicted)</source>
        <translation>diese Richtlinie (vorhergesagt)</translation>
    </message>
    <message>
        <source>arenas (MiB)</source>
        <translation>Arenen (MiB)</translation>
    </message>
    <message>
        <source>error of the gradient</source>
        <translation>Fehler des Gradienten</translation>
    </message>
    <message>
        <source>Memory against error</source>
        <translation>Speicher gegen Fehler</translation>
    </message>
    <message>
        <source>size (MiB)</source>
        <translation>Größe (MiB)</translation>
    </message>
    <message>
        <source>KL divergence</source>
        <translation>KL-Divergenz</translation>
    </message>
    <message>
        <source>the winner</source>
        <translation>der Sieger</translation>
    </message>
</context>
<context>
    <name>vernier::views::GraphDrawer</name>
    <message>
        <source>Laying out %1 boxes…</source>
        <translation>%1 Kästen werden angeordnet…</translation>
    </message>
</context>
<context>
    <name>vernier::views::GraphPanel</name>
    <message>
        <source>After fusion</source>
        <translation>Nach der Fusion</translation>
    </message>
    <message>
        <source>Double-click to fold or unfold. Ctrl and the wheel zoom.</source>
        <translation>Ein Doppelklick klappt auf oder zu. Strg und das Mausrad zoomen.</translation>
    </message>
    <message>
        <source>Show as</source>
        <translation>Anzeigen als</translation>
    </message>
    <message>
        <source>Drawing</source>
        <translation>Zeichnung</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>Tabelle</translation>
    </message>
    <message>
        <source>Phase</source>
        <translation>Phase</translation>
    </message>
    <message>
        <source>Forward</source>
        <translation>Vorwärts</translation>
    </message>
    <message>
        <source>Backward</source>
        <translation>Rückwärts</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>Optimierer</translation>
    </message>
    <message>
        <source>Colour</source>
        <translation>Farbe</translation>
    </message>
    <message>
        <source>Colour by type</source>
        <translation>Farbe nach Typ</translation>
    </message>
    <message>
        <source>Colour by bytes</source>
        <translation>Farbe nach Bytes</translation>
    </message>
    <message>
        <source>Colour by time</source>
        <translation>Farbe nach Zeit</translation>
    </message>
    <message>
        <source>Colour by health</source>
        <translation>Farbe nach Gesundheit</translation>
    </message>
    <message>
        <source>Off shows the ops as the model has them, before any are joined into one kernel</source>
        <translation>Ausgeschaltet erscheinen die Operationen wie im Modell, bevor welche zu einem Kernel verbunden werden</translation>
    </message>
    <message>
        <source>Stack like layers</source>
        <translation>Gleiche Schichten stapeln</translation>
    </message>
    <message>
        <source>Unfold all</source>
        <translation>Alle aufklappen</translation>
    </message>
    <message>
        <source>Fold all</source>
        <translation>Alle zuklappen</translation>
    </message>
    <message>
        <source>Zoom in</source>
        <translation>Vergrößern</translation>
    </message>
    <message>
        <source>Zoom out</source>
        <translation>Verkleinern</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>Alles zeigen</translation>
    </message>
    <message>
        <source>Export as SVG…</source>
        <translation>Als SVG exportieren…</translation>
    </message>
    <message>
        <source>Export the drawing</source>
        <translation>Zeichnung exportieren</translation>
    </message>
    <message>
        <source>Modules</source>
        <translation>Module</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>Es wird geplant…</translation>
    </message>
    <message>
        <source>Open a model or a run, or start the demo, to see its graph.</source>
        <translation>Öffnen Sie ein Modell oder einen Lauf, oder starten Sie die Demo, um den Graphen zu sehen.</translation>
    </message>
    <message>
        <source>%1 in this phase. Sizes and work are predicted. Green marks a parameter, and blue an op.</source>
        <translation>%1 in dieser Phase. Größen und Arbeit sind vorhergesagt. Grün kennzeichnet einen Parameter, Blau eine Operation.</translation>
    </message>
    <message>
        <source>More</source>
        <translation>Mehr</translation>
    </message>
</context>
<context>
    <name>vernier::views::HistogramPlot</name>
    <message>
        <source>stored</source>
        <translation>gespeichert</translation>
    </message>
    <message>
        <source>lost in storing</source>
        <translation>beim Speichern verloren</translation>
    </message>
    <message>
        <source>magnitude (log₂)</source>
        <translation>Betrag (log₂)</translation>
    </message>
    <message>
        <source>elements (measured)</source>
        <translation>Elemente (gemessen)</translation>
    </message>
    <message>
        <source>Histogram of exponents</source>
        <translation>Histogramm der Exponenten</translation>
    </message>
    <message>
        <source>%1
underflows</source>
        <translation>%1
läuft unter</translation>
    </message>
    <message>
        <source>subnormal</source>
        <translation>subnormal</translation>
    </message>
    <message>
        <source>%1
overflows</source>
        <translation>%1
läuft über</translation>
    </message>
</context>
<context>
    <name>vernier::views::Inspector</name>
    <message>
        <source>Inspector</source>
        <translation>Inspektor</translation>
    </message>
    <message>
        <source>Pick a tensor or a module in any panel, or find one with Ctrl+F. Every panel then marks it, and this says why it has its type, its place and its cost.</source>
        <translation>Wählen Sie in einem beliebigen Bereich einen Tensor oder ein Modul, oder suchen Sie mit Strg+F. Jeder Bereich markiert dann die Auswahl, und hier steht, warum sie ihren Typ, ihren Platz und ihre Kosten hat.</translation>
    </message>
</context>
<context>
    <name>vernier::views::LossPlot</name>
    <message>
        <source>Loss</source>
        <translation>Verlust</translation>
    </message>
    <message>
        <source>smoothed</source>
        <translation>geglättet</translation>
    </message>
    <message>
        <source>training loss (measured, emulated)</source>
        <translation>Trainingsverlust (gemessen, emuliert)</translation>
    </message>
    <message>
        <source>training loss (measured)</source>
        <translation>Trainingsverlust (gemessen)</translation>
    </message>
    <message>
        <source>validation loss (measured, emulated)</source>
        <translation>Validierungsverlust (gemessen, emuliert)</translation>
    </message>
    <message>
        <source>validation loss (measured)</source>
        <translation>Validierungsverlust (gemessen)</translation>
    </message>
    <message>
        <source>loss per target</source>
        <translation>Verlust pro Ziel</translation>
    </message>
</context>
<context>
    <name>vernier::views::MemoryPanel</name>
    <message>
        <source>The time cursor</source>
        <translation>Der Zeitzeiger</translation>
    </message>
    <message>
        <source>The step whose live tensors are listed. A click in an arena moves it too.</source>
        <translation>Der Schritt, dessen lebende Tensoren aufgelistet werden. Auch ein Klick in eine Arena verschiebt ihn.</translation>
    </message>
    <message>
        <source>To the &amp;peak</source>
        <translation>Zur &amp;Spitze</translation>
    </message>
    <message>
        <source>parameter</source>
        <translation>Parameter</translation>
    </message>
    <message>
        <source>gradient</source>
        <translation>Gradient</translation>
    </message>
    <message>
        <source>optimizer state</source>
        <translation>Optimiererzustand</translation>
    </message>
    <message>
        <source>forward tensor</source>
        <translation>Vorwärtstensor</translation>
    </message>
    <message>
        <source>backward tensor</source>
        <translation>Rückwärtstensor</translation>
    </message>
    <message>
        <source>workspace</source>
        <translation>Arbeitsbereich</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>neu berechnet</translation>
    </message>
    <message>
        <source>Open a model or a run, or start the demo, to see its memory.</source>
        <translation>Öffnen Sie ein Modell oder einen Lauf, oder starten Sie die Demo, um den Speicher zu sehen.</translation>
    </message>
    <message>
        <source>Measured: %1 for the process that ran it.</source>
        <translation>Gemessen: %1 für den Prozess, der ihn ausgeführt hat.</translation>
    </message>
    <message>
        <source>Predicted: %1 in the arenas, and %2 in all on the %3.</source>
        <translation>Vorhergesagt: %1 in den Arenen und insgesamt %2 auf der %3.</translation>
    </message>
    <message>
        <source>Predicted: %1 in the arenas, and %2 for a process that runs them.</source>
        <translation>Vorhergesagt: %1 in den Arenen und %2 für einen Prozess, der sie ausführt.</translation>
    </message>
    <message>
        <source>That fits in %1.</source>
        <translation>Das passt in %1.</translation>
    </message>
    <message>
        <source>That does not fit in %1.</source>
        <translation>Das passt nicht in %1.</translation>
    </message>
    <message>
        <source>With every saving, it would need %1.</source>
        <translation>Mit allen Einsparungen wären %1 nötig.</translation>
    </message>
    <message>
        <source>Step %1: %2 live, in %3, %4</source>
        <translation>Schritt %1: %2 leben, in %3, %4</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModuleModel</name>
    <message numerus="yes">
        <source>%n like layer(s), summed here; the rows below are the first one&apos;s</source>
        <translation>
            <numerusform>%n gleiche Schicht, hier summiert; die Zeilen darunter gehören zur ersten</numerusform>
            <numerusform>%n gleiche Schichten, hier summiert; die Zeilen darunter gehören zur ersten</numerusform>
        </translation>
    </message>
    <message>
        <source>Name</source>
        <translation>Name</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>Form</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>Datentyp</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>Parameter</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>Größe</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>Arbeit</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>Details</translation>
    </message>
</context>
<context>
    <name>vernier::views::NumericsModel</name>
    <message>
        <source>Tensor</source>
        <translation>Tensor</translation>
    </message>
    <message>
        <source>Type</source>
        <translation>Typ</translation>
    </message>
    <message>
        <source>Largest</source>
        <translation>Maximum</translation>
    </message>
    <message>
        <source>Underflow</source>
        <translation>Unterlauf</translation>
    </message>
    <message>
        <source>Overflow</source>
        <translation>Überlauf</translation>
    </message>
    <message>
        <source>Not finite</source>
        <translation>Nicht endlich</translation>
    </message>
    <message>
        <source>Updates lost</source>
        <translation>Verloren</translation>
    </message>
</context>
<context>
    <name>vernier::views::NumericsPanel</name>
    <message>
        <source>Diagnosis</source>
        <translation>Diagnose</translation>
    </message>
    <message>
        <source>the fix</source>
        <translation>die Korrektur</translation>
    </message>
    <message>
        <source>Tensors</source>
        <translation>Tensoren</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Schritt</translation>
    </message>
    <message>
        <source>No step is probed</source>
        <translation>Kein Schritt ist untersucht</translation>
    </message>
    <message>
        <source>Filter by name</source>
        <translation>Nach Namen filtern</translation>
    </message>
    <message>
        <source>Limits</source>
        <translation>Grenzen</translation>
    </message>
    <message>
        <source>Its own limits</source>
        <translation>Eigene Grenzen</translation>
    </message>
    <message>
        <source>Limits of %1</source>
        <translation>Grenzen von %1</translation>
    </message>
    <message>
        <source>Train a model, or open a run. If it stops being finite, this names the first tensor and proposes a fix.</source>
        <translation>Trainieren Sie ein Modell, oder öffnen Sie einen Lauf. Wenn er nicht mehr endlich ist, stehen hier der erste Tensor und eine Korrektur.</translation>
    </message>
    <message>
        <source>Nothing has gone wrong that needs one.</source>
        <translation>Nichts ist schiefgegangen, das eine bräuchte.</translation>
    </message>
    <message>
        <source>The run diverged at step %1.</source>
        <translation>Der Lauf ist in Schritt %1 divergiert.</translation>
    </message>
    <message>
        <source>Step %1 (measured)</source>
        <translation>Schritt %1 (gemessen)</translation>
    </message>
    <message>
        <source>The fix is applied. Start the run again in the Training panel.</source>
        <translation>Die Korrektur ist übernommen. Starten Sie den Lauf im Bereich Training erneut.</translation>
    </message>
    <message>
        <source>&amp;Apply the fix</source>
        <translation>&amp;Korrektur übernehmen</translation>
    </message>
</context>
<context>
    <name>vernier::views::OptionsForm</name>
    <message>
        <source>Run</source>
        <translation>Lauf</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>Daten</translation>
    </message>
    <message>
        <source>Run folder</source>
        <translation>Ordner des Laufs</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>Schritte</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>Epochen</translation>
    </message>
    <message>
        <source>Batch size</source>
        <translation>Batchgröße</translation>
    </message>
    <message>
        <source>Sequence length</source>
        <translation>Sequenzlänge</translation>
    </message>
    <message>
        <source>Accumulation</source>
        <translation>Akkumulation</translation>
    </message>
    <message>
        <source>LoRA and freezing</source>
        <translation>LoRA und Einfrieren</translation>
    </message>
    <message>
        <source>LoRA rank</source>
        <translation>LoRA-Rang</translation>
    </message>
    <message>
        <source>Alpha</source>
        <translation>Alpha</translation>
    </message>
    <message>
        <source>LoRA dropout</source>
        <translation>LoRA-Dropout</translation>
    </message>
    <message>
        <source>Targets</source>
        <translation>Ziele</translation>
    </message>
    <message>
        <source>From adapter</source>
        <translation>Aus Adapter</translation>
    </message>
    <message>
        <source>Freeze</source>
        <translation>Einfrieren</translation>
    </message>
    <message>
        <source>Frozen dtype</source>
        <translation>Eingefrorener Typ</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>Genauigkeit</translation>
    </message>
    <message>
        <source>First loss scale</source>
        <translation>Erste Verlustskala</translation>
    </message>
    <message>
        <source>Outliers</source>
        <translation>Ausreißer</translation>
    </message>
    <message>
        <source>Outlier window</source>
        <translation>Ausreißerfenster</translation>
    </message>
    <message>
        <source>Outlier threshold</source>
        <translation>Ausreißerschwelle</translation>
    </message>
    <message>
        <source>Tensor statistics every</source>
        <translation>Untersuchen alle</translation>
    </message>
    <message>
        <source>Policy</source>
        <translation>Richtlinie</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>Optimierer</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>Zeitplan</translation>
    </message>
    <message>
        <source>Warm-up steps</source>
        <translation>Aufwärmschritte</translation>
    </message>
    <message>
        <source>Cool-down steps</source>
        <translation>Abkühlschritte</translation>
    </message>
    <message>
        <source>Weight decay</source>
        <translation>Gewichtsabnahme</translation>
    </message>
    <message>
        <source>Clip at norm</source>
        <translation>Kappen bei Norm</translation>
    </message>
    <message>
        <source>Beta 1</source>
        <translation>Beta 1</translation>
    </message>
    <message>
        <source>Beta 2</source>
        <translation>Beta 2</translation>
    </message>
    <message>
        <source>Epsilon</source>
        <translation>Epsilon</translation>
    </message>
    <message>
        <source>Momentum</source>
        <translation>Momentum</translation>
    </message>
    <message>
        <source>Nesterov</source>
        <translation>Nesterov</translation>
    </message>
    <message>
        <source>Dropout</source>
        <translation>Dropout</translation>
    </message>
    <message>
        <source>Sparsity</source>
        <translation>Ausdünnung</translation>
    </message>
    <message>
        <source>Pattern</source>
        <translation>Muster</translation>
    </message>
    <message>
        <source>Sparse GEMM</source>
        <translation>Dünne GEMM</translation>
    </message>
    <message>
        <source>Records</source>
        <translation>Datensätze</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>Format</translation>
    </message>
    <message>
        <source>Columns</source>
        <translation>Spalten</translation>
    </message>
    <message>
        <source>Encoding</source>
        <translation>Kodierung</translation>
    </message>
    <message>
        <source>Delimiter</source>
        <translation>Trennzeichen</translation>
    </message>
    <message>
        <source>No quotes</source>
        <translation>Keine Anführung</translation>
    </message>
    <message>
        <source>Skip bad rows</source>
        <translation>Fehlzeilen auslassen</translation>
    </message>
    <message>
        <source>Chat template</source>
        <translation>Chat-Vorlage</translation>
    </message>
    <message>
        <source>System message</source>
        <translation>Systemnachricht</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>Zeilen</translation>
    </message>
    <message>
        <source>Pack</source>
        <translation>Packen</translation>
    </message>
    <message>
        <source>Validation share</source>
        <translation>Validierungsanteil</translation>
    </message>
    <message>
        <source>Validation data</source>
        <translation>Validierungsdaten</translation>
    </message>
    <message>
        <source>Evaluate every</source>
        <translation>Auswerten alle</translation>
    </message>
    <message>
        <source>File order</source>
        <translation>Dateireihenfolge</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>Startwert</translation>
    </message>
    <message>
        <source>Machine</source>
        <translation>Rechner</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>Gerät</translation>
    </message>
    <message>
        <source>Threads</source>
        <translation>Threads</translation>
    </message>
    <message>
        <source>Instruction set</source>
        <translation>Befehlssatz</translation>
    </message>
    <message>
        <source>GEMM</source>
        <translation>GEMM</translation>
    </message>
    <message>
        <source>Tuning</source>
        <translation>Abstimmung</translation>
    </message>
    <message>
        <source>Streams</source>
        <translation>Streams</translation>
    </message>
    <message>
        <source>Plan for GPU</source>
        <translation>Für Karte planen</translation>
    </message>
    <message>
        <source>Memory budget</source>
        <translation>Speicherbudget</translation>
    </message>
    <message>
        <source>Alignment</source>
        <translation>Ausrichtung</translation>
    </message>
    <message>
        <source>Check memory</source>
        <translation>Speicher prüfen</translation>
    </message>
    <message>
        <source>Saving</source>
        <translation>Sichern</translation>
    </message>
    <message>
        <source>Checkpoint every</source>
        <translation>Checkpoint alle</translation>
    </message>
    <message>
        <source>Checkpoints kept</source>
        <translation>Checkpoints behalten</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>Datentyp</translation>
    </message>
    <message>
        <source>Shard size</source>
        <translation>Teilgröße</translation>
    </message>
    <message>
        <source>automatic</source>
        <translation>automatisch</translation>
    </message>
    <message>
        <source>like h100</source>
        <translation>etwa h100</translation>
    </message>
    <message>
        <source>none: train all</source>
        <translation>keiner: alles trainieren</translation>
    </message>
    <message>
        <source>all linear layers</source>
        <translation>alle linearen Schichten</translation>
    </message>
    <message>
        <source>none</source>
        <translation>keine</translation>
    </message>
    <message>
        <source>nothing</source>
        <translation>nichts</translation>
    </message>
    <message>
        <source>Browse</source>
        <translation>Durchsuchen</translation>
    </message>
    <message>
        <source>Ranks</source>
        <translation>Ränge</translation>
    </message>
    <message>
        <source>Processes</source>
        <translation>Prozesse</translation>
    </message>
    <message>
        <source>Shard the optimizer</source>
        <translation>Optimierer aufteilen</translation>
    </message>
    <message>
        <source>Rows in a step</source>
        <translation>Zeilen pro Schritt</translation>
    </message>
    <message>
        <source>Template variables</source>
        <translation>Vorlagenvariablen</translation>
    </message>
    <message>
        <source>Template&apos;s date</source>
        <translation>Datum der Vorlage</translation>
    </message>
    <message>
        <source>Truncate</source>
        <translation>Kürzen</translation>
    </message>
    <message>
        <source>Split</source>
        <translation>Aufteilung</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>Ergebnis</translation>
    </message>
    <message>
        <source>NAME=VALUE, or a JSON object</source>
        <translation>NAME=WERT oder ein JSON-Objekt</translation>
    </message>
    <message>
        <source>Objective</source>
        <translation>Trainingsziel</translation>
    </message>
    <message>
        <source>DoRA</source>
        <translation>DoRA</translation>
    </message>
    <message>
        <source>Also train</source>
        <translation>Mittrainieren</translation>
    </message>
    <message>
        <source>New tokens</source>
        <translation>Neue Tokens</translation>
    </message>
    <message>
        <source>User&apos;s turn</source>
        <translation>Nutzerbeitrag</translation>
    </message>
    <message>
        <source>Assistant&apos;s turn</source>
        <translation>Antwort</translation>
    </message>
    <message>
        <source>Subset or sheet</source>
        <translation>Teilmenge, Blatt</translation>
    </message>
    <message>
        <source>Data set&apos;s split</source>
        <translation>Split des Datensatzes</translation>
    </message>
    <message>
        <source>Weights of the data</source>
        <translation>Datengewichte</translation>
    </message>
    <message>
        <source>Patience</source>
        <translation>Geduld</translation>
    </message>
    <message>
        <source>a file, a folder or a data set</source>
        <translation>Datei, Ordner oder Datensatz</translation>
    </message>
    <message>
        <source>automatic, or auto to search</source>
        <translation>automatisch; auto sucht</translation>
    </message>
</context>
<context>
    <name>vernier::views::ParityPanel</name>
    <message>
        <source>Compare with</source>
        <translation>Vergleichen mit</translation>
    </message>
    <message>
        <source>fp32 on the CPU, or a file of hidden states saved from transformers</source>
        <translation>fp32 auf der CPU oder eine mit transformers gesicherte Datei verborgener Zustände</translation>
    </message>
    <message>
        <source>Tolerance</source>
        <translation>Toleranz</translation>
    </message>
    <message>
        <source>predicted from the types</source>
        <translation>aus den Typen vorhergesagt</translation>
    </message>
    <message>
        <source>&amp;Check</source>
        <translation>&amp;Prüfen</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>Check runs the Precision panel&apos;s policy a layer at a time, on the Training panel&apos;s data and device.</source>
        <translation>„Prüfen“ führt die Richtlinie des Bereichs Genauigkeit Schicht für Schicht aus, mit den Daten und dem Gerät des Bereichs Training.</translation>
    </message>
</context>
<context>
    <name>vernier::views::ParityPlot</name>
    <message>
        <source>tolerance (predicted)</source>
        <translation>Toleranz (vorhergesagt)</translation>
    </message>
    <message>
        <source>agrees (measured)</source>
        <translation>stimmt überein (gemessen)</translation>
    </message>
    <message>
        <source>departs (measured)</source>
        <translation>weicht ab (gemessen)</translation>
    </message>
    <message>
        <source>layer</source>
        <translation>Schicht</translation>
    </message>
    <message>
        <source>relative error</source>
        <translation>relativer Fehler</translation>
    </message>
    <message>
        <source>The error of each layer</source>
        <translation>Der Fehler jeder Schicht</translation>
    </message>
</context>
<context>
    <name>vernier::views::PeakTable</name>
    <message>
        <source>Live at the cursor</source>
        <translation>Lebend am Zeiger</translation>
    </message>
    <message>
        <source>Live at the peak</source>
        <translation>Lebend an der Spitze</translation>
    </message>
    <message>
        <source>Live at step %1</source>
        <translation>Lebend in Schritt %1</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>Größe</translation>
    </message>
</context>
<context>
    <name>vernier::views::Plot</name>
    <message>
        <source>Show all</source>
        <translation>Alles zeigen</translation>
    </message>
    <message>
        <source>Logarithmic scale</source>
        <translation>Logarithmische Skala</translation>
    </message>
    <message>
        <source>Copy the picture</source>
        <translation>Bild kopieren</translation>
    </message>
    <message>
        <source>Copy the data</source>
        <translation>Daten kopieren</translation>
    </message>
    <message>
        <source>Export…</source>
        <translation>Exportieren…</translation>
    </message>
    <message>
        <source>The plot&apos;s menu</source>
        <translation>Das Menü des Diagramms</translation>
    </message>
    <message>
        <source>series</source>
        <translation>Reihe</translation>
    </message>
    <message>
        <source>the name must end in .png, .svg, .pdf or .csv</source>
        <translation>der Name muss auf .png, .svg, .pdf oder .csv enden</translation>
    </message>
    <message>
        <source>Export the plot</source>
        <translation>Diagramm exportieren</translation>
    </message>
</context>
<context>
    <name>vernier::views::PolicyDocument</name>
    <message>
        <source>Precision policy</source>
        <translation>Genauigkeitsrichtlinie</translation>
    </message>
    <message>
        <source>your own</source>
        <translation>eigene</translation>
    </message>
    <message>
        <source>choosing %1</source>
        <translation>%1 wählen</translation>
    </message>
    <message>
        <source>The fastest preset on this device</source>
        <translation>Die schnellste Voreinstellung auf diesem Gerät</translation>
    </message>
</context>
<context>
    <name>vernier::views::PrecisionPanel</name>
    <message>
        <source>Keep fp32 state</source>
        <translation>Zustand in fp32</translation>
    </message>
    <message>
        <source>choosing from the frontier</source>
        <translation>aus der Front wählen</translation>
    </message>
    <message>
        <source>Click a point to apply that policy.</source>
        <translation>Klicken Sie auf einen Punkt, um diese Richtlinie zu übernehmen.</translation>
    </message>
    <message>
        <source>Largest error</source>
        <translation>Größter Fehler</translation>
    </message>
    <message>
        <source>The relative L2 error of the gradient against fp32</source>
        <translation>Der relative L2-Fehler des Gradienten gegenüber fp32</translation>
    </message>
    <message>
        <source>Smallest</source>
        <translation>Kleinste</translation>
    </message>
    <message>
        <source>Fastest</source>
        <translation>Schnellste</translation>
    </message>
    <message>
        <source>Goal</source>
        <translation>Ziel</translation>
    </message>
    <message>
        <source>Keep masters, gradients and moments in fp32</source>
        <translation>Master, Gradienten und Momente in fp32 halten</translation>
    </message>
    <message>
        <source>with an error within</source>
        <translation>mit Fehler bis</translation>
    </message>
    <message>
        <source>&amp;Search</source>
        <translation>&amp;Suchen</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>Predicted: %1 of arenas (weights %2, gradients %3, optimizer %4, activations %5), and a gradient error of %6.</source>
        <translation>Vorhergesagt: %1 in den Arenen (Gewichte %2, Gradienten %3, Optimierer %4, Aktivierungen %5) und ein Gradientenfehler von %6.</translation>
    </message>
    <message>
        <source>That is only an order of magnitude until a search has measured this model.</source>
        <translation>Das ist nur eine Größenordnung, bis eine Suche dieses Modell gemessen hat.</translation>
    </message>
    <message>
        <source>This device emulates the policy&apos;s arithmetic.</source>
        <translation>Dieses Gerät emuliert die Arithmetik der Richtlinie.</translation>
    </message>
    <message>
        <source>the search</source>
        <translation>die Suche</translation>
    </message>
    <message>
        <source>The search takes its data and its budget from the Training panel.</source>
        <translation>Die Suche nimmt Daten und Budget aus dem Bereich Training.</translation>
    </message>
    <message>
        <source>Best bits</source>
        <translation>Beste Bitbreiten</translation>
    </message>
    <message>
        <source>Size of the GGUF file</source>
        <translation>Größe der GGUF-Datei</translation>
    </message>
    <message>
        <source>2GiB, or empty for the budget</source>
        <translation>2GiB, oder leer für das Budget</translation>
    </message>
    <message>
        <source>for a file of</source>
        <translation>für eine Datei von</translation>
    </message>
</context>
<context>
    <name>vernier::views::ProfileModel</name>
    <message>
        <source>Name</source>
        <translation>Name</translation>
    </message>
    <message>
        <source>Phase</source>
        <translation>Phase</translation>
    </message>
    <message>
        <source>Roof</source>
        <translation>Dach</translation>
    </message>
    <message>
        <source>Recoverable
(predicted)</source>
        <translation>Einsparbar
(vorhergesagt)</translation>
    </message>
    <message>
        <source>FLOPs
(predicted)</source>
        <translation>FLOPs
(vorhergesagt)</translation>
    </message>
    <message>
        <source>Bytes
(predicted)</source>
        <translation>Bytes
(vorhergesagt)</translation>
    </message>
    <message>
        <source>Time
(measured)</source>
        <translation>Zeit
(gemessen)</translation>
    </message>
    <message>
        <source>Before
(measured)</source>
        <translation>Vorher
(gemessen)</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>Änderung</translation>
    </message>
    <message>
        <source>(no module)</source>
        <translation>(kein Modul)</translation>
    </message>
    <message>
        <source>%1 (emulated)</source>
        <translation>%1 (emuliert)</translation>
    </message>
    <message>
        <source>compute</source>
        <translation>Rechnen</translation>
    </message>
    <message>
        <source>launch</source>
        <translation>Start</translation>
    </message>
    <message>
        <source>all</source>
        <translation>alle</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>neu berechnet</translation>
    </message>
    <message>
        <source>forward</source>
        <translation>vorwärts</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>rückwärts</translation>
    </message>
    <message>
        <source>optimizer</source>
        <translation>Optimierer</translation>
    </message>
</context>
<context>
    <name>vernier::views::PromptPanel</name>
    <message>
        <source>Continuation</source>
        <translation>Fortsetzung</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>Text</translation>
    </message>
    <message>
        <source>Token ids, like 1,2,3</source>
        <translation>Token-IDs, etwa 1,2,3</translation>
    </message>
    <message>
        <source>A chat message</source>
        <translation>Eine Chat-Nachricht</translation>
    </message>
    <message>
        <source>Prompt</source>
        <translation>Prompt</translation>
    </message>
    <message>
        <source>Type the start of a text, and press Generate (Ctrl+Enter).</source>
        <translation>Geben Sie den Anfang eines Textes ein, und drücken Sie „Generieren“ (Strg+Eingabe).</translation>
    </message>
    <message>
        <source>The model&apos;s continuation appears here.</source>
        <translation>Die Fortsetzung des Modells erscheint hier.</translation>
    </message>
    <message>
        <source>From</source>
        <translation>Aus</translation>
    </message>
    <message>
        <source>New tokens</source>
        <translation>Neue Tokens</translation>
    </message>
    <message>
        <source>Temperature</source>
        <translation>Temperatur</translation>
    </message>
    <message>
        <source>Top-k</source>
        <translation>Top-k</translation>
    </message>
    <message>
        <source>Top-p</source>
        <translation>Top-p</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>Startwert</translation>
    </message>
    <message>
        <source>Stop ids</source>
        <translation>Stopp-IDs</translation>
    </message>
    <message>
        <source>Generate</source>
        <translation>Generieren</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>The run&apos;s saved model</source>
        <translation>Das gespeicherte Modell des Laufs</translation>
    </message>
    <message>
        <source>The open model</source>
        <translation>Das geöffnete Modell</translation>
    </message>
    <message>
        <source>The model before the run</source>
        <translation>Das Modell vor dem Lauf</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>Wird gestartet…</translation>
    </message>
    <message>
        <source>Generating…</source>
        <translation>Wird generiert…</translation>
    </message>
    <message>
        <source>As the model was tuned</source>
        <translation>Wie beim Feintuning</translation>
    </message>
    <message>
        <source>Min-p</source>
        <translation>Min-p</translation>
    </message>
    <message>
        <source>Repetition penalty</source>
        <translation>Wiederholungsstrafe</translation>
    </message>
    <message>
        <source>A conversation</source>
        <translation>Ein Gespräch</translation>
    </message>
</context>
<context>
    <name>vernier::views::RepliesView</name>
    <message>
        <source>As a chat message</source>
        <translation>Als Chat-Nachricht</translation>
    </message>
    <message>
        <source>Before the run</source>
        <translation>Vor dem Lauf</translation>
    </message>
    <message>
        <source>After the run</source>
        <translation>Nach dem Lauf</translation>
    </message>
    <message>
        <source>Prompt</source>
        <translation>Prompt</translation>
    </message>
    <message>
        <source>Once the run has saved its model, type a prompt and press Enter.</source>
        <translation>Sobald der Lauf sein Modell gespeichert hat, geben Sie einen Prompt ein und drücken die Eingabetaste.</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>Vergleichen</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>Stopp</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePanel</name>
    <message>
        <source> or %1 (predicted)</source>
        <translation> oder %1 (vorhergesagt)</translation>
    </message>
    <message>
        <source>, at %1 of the peak in useful FLOPs (MFU)</source>
        <translation>, bei %1 der Spitzenleistung in nützlichen FLOPs</translation>
    </message>
    <message>
        <source>, with emulated arithmetic.</source>
        <translation>, mit emulierter Arithmetik.</translation>
    </message>
    <message>
        <source>&amp;Quick</source>
        <translation>&amp;Schnell</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>Befunde</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>Profil</translation>
    </message>
    <message>
        <source>&amp;Calibrate</source>
        <translation>&amp;Kalibrieren</translation>
    </message>
    <message>
        <source>Pr&amp;ofile</source>
        <translation>Pr&amp;ofil</translation>
    </message>
    <message>
        <source>Tu&amp;ne</source>
        <translation>Abstimme&amp;n</translation>
    </message>
    <message>
        <source>Time for tuning</source>
        <translation>Zeit für die Abstimmung</translation>
    </message>
    <message>
        <source> s</source>
        <translation> s</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>E&amp;xport the calibration…</source>
        <translation>Kalibrierung e&amp;xportieren…</translation>
    </message>
    <message>
        <source>Export the r&amp;un…</source>
        <translation>La&amp;uf exportieren…</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>Zeilen</translation>
    </message>
    <message>
        <source>Ops</source>
        <translation>Operationen</translation>
    </message>
    <message>
        <source>Modules</source>
        <translation>Module</translation>
    </message>
    <message>
        <source>The most recoverable time first</source>
        <translation>Die meiste einsparbare Zeit zuerst</translation>
    </message>
    <message>
        <source>Tuning</source>
        <translation>Abstimmung</translation>
    </message>
    <message>
        <source>Tune looks for faster kernels for the Training panel&apos;s options. Later runs use what it finds.</source>
        <translation>„Abstimmen“ sucht schnellere Kernel für die Optionen des Bereichs Training. Spätere Läufe verwenden das Ergebnis.</translation>
    </message>
    <message>
        <source>Layout</source>
        <translation>Layout</translation>
    </message>
    <message>
        <source>Advise shows which padding and layout would suit each of the model&apos;s products.</source>
        <translation>„Beraten“ zeigt, welche Auffüllung und welches Layout zu jedem Produkt des Modells passen würde.</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>Messen</translation>
    </message>
    <message>
        <source>Advise</source>
        <translation>Beraten</translation>
    </message>
    <message>
        <source>GEMM</source>
        <translation>GEMM</translation>
    </message>
    <message>
        <source>Times matrix products by themselves, with each provider that the device has.</source>
        <translation>Misst Matrixprodukte einzeln, mit jedem Anbieter, den das Gerät hat.</translation>
    </message>
    <message>
        <source>Usual sizes</source>
        <translation>Übliche Größen</translation>
    </message>
    <message>
        <source>The model&apos;s sizes</source>
        <translation>Größen des Modells</translation>
    </message>
    <message>
        <source>Export the run</source>
        <translation>Lauf exportieren</translation>
    </message>
    <message>
        <source>Export the calibration</source>
        <translation>Kalibrierung exportieren</translation>
    </message>
    <message>
        <source>There is no calibration yet. Calibrate measures the Training panel&apos;s device.</source>
        <translation>Es gibt noch keine Kalibrierung. „Kalibrieren“ vermisst das Gerät des Bereichs Training.</translation>
    </message>
    <message>
        <source>%1, threads: %2. The peak in fp32 is %3, and that of main memory %4 (measured).</source>
        <translation>%1, Threads: %2. Die Spitze in fp32 ist %3, die des Hauptspeichers %4 (gemessen).</translation>
    </message>
    <message>
        <source>unconstrained</source>
        <translation>unbestimmt</translation>
    </message>
    <message>
        <source>Warning: %1</source>
        <translation>Warnung: %1</translation>
    </message>
    <message>
        <source>Now: %1</source>
        <translation>Jetzt: %1</translation>
    </message>
    <message>
        <source>Profile times a step of the open model, with the Training panel&apos;s options.</source>
        <translation>„Profil“ misst einen Schritt des geöffneten Modells, mit den Optionen des Bereichs Training.</translation>
    </message>
    <message>
        <source>Before: %1</source>
        <translation>Vorher: %1</translation>
    </message>
    <message>
        <source>%1 take %2 (measured)</source>
        <translation>%1 dauern %2 (gemessen)</translation>
    </message>
    <message>
        <source>Scaling</source>
        <translation>Skalierung</translation>
    </message>
    <message>
        <source>Predicts a step on up to 64 ranks, from the calibration and the link between them.</source>
        <translation>Sagt einen Schritt auf bis zu 64 Rängen vorher, aus der Kalibrierung und der Verbindung zwischen ihnen.</translation>
    </message>
    <message>
        <source>Bandwidth</source>
        <translation>Bandbreite</translation>
    </message>
    <message>
        <source> Gbit/s</source>
        <translation> Gbit/s</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>Latenz</translation>
    </message>
    <message>
        <source> µs</source>
        <translation> µs</translation>
    </message>
    <message>
        <source>Predict</source>
        <translation>Vorhersagen</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePlot</name>
    <message>
        <source>before (measured)</source>
        <translation>vorher (gemessen)</translation>
    </message>
    <message>
        <source>this step (measured)</source>
        <translation>dieser Schritt (gemessen)</translation>
    </message>
    <message>
        <source>this step (measured, emulated)</source>
        <translation>dieser Schritt (gemessen, emuliert)</translation>
    </message>
    <message>
        <source>FLOPs a byte (predicted)</source>
        <translation>FLOPs pro Byte (vorhergesagt)</translation>
    </message>
    <message>
        <source>GFLOP/s (measured)</source>
        <translation>GFLOP/s (gemessen)</translation>
    </message>
    <message>
        <source>The roofline</source>
        <translation>Die Roofline</translation>
    </message>
    <message>
        <source>%1 (emulated)</source>
        <translation>%1 (emuliert)</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1 auf %2</translation>
    </message>
</context>
<context>
    <name>vernier::views::RuleEditor</name>
    <message>
        <source>Rules</source>
        <translation>Regeln</translation>
    </message>
    <message>
        <source>Policy</source>
        <translation>Richtlinie</translation>
    </message>
    <message>
        <source>Policies (*.json)</source>
        <translation>Richtlinien (*.json)</translation>
    </message>
    <message>
        <source>Load…</source>
        <translation>Laden…</translation>
    </message>
    <message>
        <source>Load a policy</source>
        <translation>Richtlinie laden</translation>
    </message>
    <message>
        <source>Save…</source>
        <translation>Speichern…</translation>
    </message>
    <message>
        <source>Save the policy</source>
        <translation>Richtlinie speichern</translation>
    </message>
    <message>
        <source>Master weights</source>
        <translation>Master-Gewichte</translation>
    </message>
    <message>
        <source>fp32 masters, low-precision copies kept</source>
        <translation>fp32-Master, Zwillinge behalten</translation>
    </message>
    <message>
        <source>fp32 masters, cast as read</source>
        <translation>fp32-Master, beim Lesen wandeln</translation>
    </message>
    <message>
        <source>no masters</source>
        <translation>keine Master</translation>
    </message>
    <message>
        <source>Stochastic rounding</source>
        <translation>Stochastisch runden</translation>
    </message>
    <message>
        <source>Loss scaling</source>
        <translation>Verlustskalierung</translation>
    </message>
    <message>
        <source>changing the masters</source>
        <translation>Master ändern</translation>
    </message>
    <message>
        <source>changing the rounding</source>
        <translation>Rundung ändern</translation>
    </message>
    <message>
        <source>changing the loss scaling</source>
        <translation>Verlustskalierung ändern</translation>
    </message>
    <message>
        <source>Add a rule</source>
        <translation>Regel hinzufügen</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>Entfernen</translation>
    </message>
    <message>
        <source>Up</source>
        <translation>Hoch</translation>
    </message>
    <message>
        <source>Down</source>
        <translation>Runter</translation>
    </message>
    <message>
        <source>Double-click a cell to edit it. The last rule that matches wins, and a pin wins over all.</source>
        <translation>Ein Doppelklick bearbeitet eine Zelle. Die letzte passende Regel gilt, und eine Fixierung geht allen vor.</translation>
    </message>
    <message>
        <source>adding a rule</source>
        <translation>Regel hinzufügen</translation>
    </message>
    <message>
        <source>removing a rule</source>
        <translation>Regel entfernen</translation>
    </message>
    <message>
        <source>moving a rule</source>
        <translation>Regel verschieben</translation>
    </message>
    <message>
        <source>loading a policy</source>
        <translation>Richtlinie laden</translation>
    </message>
</context>
<context>
    <name>vernier::views::RuleModel</name>
    <message>
        <source>defaults</source>
        <translation>Vorgaben</translation>
    </message>
    <message>
        <source>Module</source>
        <translation>Modul</translation>
    </message>
    <message>
        <source>Layers</source>
        <translation>Schichten</translation>
    </message>
    <message>
        <source>Op</source>
        <translation>Operation</translation>
    </message>
    <message>
        <source>That is too long for a module&apos;s glob.</source>
        <translation>Das ist zu lang für das Muster eines Moduls.</translation>
    </message>
    <message>
        <source>Layers are a number or a range, like 3, 0-5 or 6-.</source>
        <translation>Schichten sind eine Zahl oder ein Bereich, etwa 3, 0-5 oder 6-.</translation>
    </message>
    <message>
        <source>That is none of the choices.</source>
        <translation>Das steht nicht zur Wahl.</translation>
    </message>
    <message>
        <source>A rule must choose a type. To be rid of it, remove it.</source>
        <translation>Eine Regel muss einen Typ wählen. Um sie loszuwerden, entfernen Sie sie.</translation>
    </message>
    <message>
        <source>editing a rule</source>
        <translation>Regel bearbeiten</translation>
    </message>
</context>
<context>
    <name>vernier::views::SavedView</name>
    <message>
        <source>Checkpoints</source>
        <translation>Checkpoints</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>Schritt</translation>
    </message>
    <message>
        <source>Loss (measured)</source>
        <translation>Verlust (gemessen)</translation>
    </message>
    <message>
        <source>Validation loss (measured)</source>
        <translation>Validierungsverlust (gemessen)</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>Hinweis</translation>
    </message>
    <message>
        <source>Whole model, for transformers</source>
        <translation>Ganzes Modell, für transformers</translation>
    </message>
    <message>
        <source>Adapter, for PEFT</source>
        <translation>Adapter, für PEFT</translation>
    </message>
    <message>
        <source>Export to</source>
        <translation>Exportieren nach</translation>
    </message>
    <message>
        <source>a new folder</source>
        <translation>ein neuer Ordner</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>Durchsuchen…</translation>
    </message>
    <message>
        <source>Choose an empty folder</source>
        <translation>Leeren Ordner wählen</translation>
    </message>
    <message>
        <source>E&amp;xport</source>
        <translation>E&amp;xportieren</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>Export</translation>
    </message>
    <message>
        <source>As</source>
        <translation>Als</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>Datentyp</translation>
    </message>
    <message>
        <source>To</source>
        <translation>Nach</translation>
    </message>
    <message>
        <source>The saved model</source>
        <translation>Das gespeicherte Modell</translation>
    </message>
    <message>
        <source>the best</source>
        <translation>der beste</translation>
    </message>
    <message>
        <source>The checkpoint of step %1</source>
        <translation>Der Checkpoint von Schritt %1</translation>
    </message>
    <message>
        <source>Core ML package</source>
        <translation>Core-ML-Paket</translation>
    </message>
    <message>
        <source>GGUF, for llama.cpp and Ollama</source>
        <translation>GGUF, für llama.cpp und Ollama</translation>
    </message>
    <message>
        <source>GGUF adapter</source>
        <translation>GGUF-Adapter</translation>
    </message>
    <message>
        <source>Name a new file</source>
        <translation>Neue Datei benennen</translation>
    </message>
    <message>
        <source>As in the Precision panel</source>
        <translation>Wie im Bereich „Genauigkeit“</translation>
    </message>
    <message>
        <source>a new .gguf file</source>
        <translation>eine neue .gguf-Datei</translation>
    </message>
</context>
<context>
    <name>vernier::views::ScalePlot</name>
    <message>
        <source>loss scale (measured)</source>
        <translation>Verlustskala (gemessen)</translation>
    </message>
    <message>
        <source>skipped: not finite</source>
        <translation>ausgelassen: nicht endlich</translation>
    </message>
    <message>
        <source>outlier</source>
        <translation>Ausreißer</translation>
    </message>
    <message>
        <source>loss scale</source>
        <translation>Verlustskala</translation>
    </message>
    <message>
        <source>Loss scale</source>
        <translation>Verlustskala</translation>
    </message>
</context>
<context>
    <name>vernier::views::ScoresView</name>
    <message>
        <source>Have the run and its base answer the held-out prompts, and compare them.</source>
        <translation>Den Lauf und sein Basismodell die zurückgehaltenen Prompts beantworten lassen und vergleichen.</translation>
    </message>
    <message>
        <source>Columns of multiple choice</source>
        <translation>Spalten für Multiple Choice</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>Befunde</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>Bewerten</translation>
    </message>
</context>
<context>
    <name>vernier::views::SizingBar</name>
    <message>
        <source>training</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>evaluating</source>
        <translation>Auswertung</translation>
    </message>
    <message>
        <source>generating</source>
        <translation>Generierung</translation>
    </message>
    <message>
        <source>automatic</source>
        <translation>automatisch</translation>
    </message>
    <message>
        <source>this machine</source>
        <translation>diesem Rechner</translation>
    </message>
    <message>
        <source>what is available</source>
        <translation>was verfügbar ist</translation>
    </message>
    <message>
        <source>Plan for</source>
        <translation>Plan für</translation>
    </message>
    <message>
        <source>Batch size</source>
        <translation>Batchgröße</translation>
    </message>
    <message>
        <source>Sequence length</source>
        <translation>Sequenzlänge</translation>
    </message>
    <message>
        <source>On</source>
        <translation>Auf</translation>
    </message>
    <message>
        <source>Budget</source>
        <translation>Budget</translation>
    </message>
</context>
<context>
    <name>vernier::views::StartPage</name>
    <message>
        <source>Will it fit? Why is it NaN? Why is it slow?</source>
        <translation>Passt es? Warum ist es NaN? Warum ist es langsam?</translation>
    </message>
    <message>
        <source>Type a model&apos;s name into the bar above, or drop something on this window: a model&apos;s or a run&apos;s folder, a project, a data file, a policy or a calibration.</source>
        <translation>Geben Sie oben den Namen eines Modells ein, oder ziehen Sie etwas auf dieses Fenster: den Ordner eines Modells oder Laufs, ein Projekt, eine Datendatei, eine Richtlinie oder eine Kalibrierung.</translation>
    </message>
    <message>
        <source>Recent work</source>
        <translation>Zuletzt verwendet</translation>
    </message>
    <message>
        <source>Models in the hub cache</source>
        <translation>Modelle im Hub-Cache</translation>
    </message>
    <message>
        <source>Start %1</source>
        <translation>%1 starten</translation>
    </message>
    <message>
        <source>A two-layer Llama learns to sort twelve digits, in a few seconds.</source>
        <translation>Ein Llama mit zwei Schichten lernt in wenigen Sekunden, zwölf Ziffern zu sortieren.</translation>
    </message>
    <message>
        <source>The projects, models and runs that you open will be listed here.</source>
        <translation>Die Projekte, Modelle und Läufe, die Sie öffnen, werden hier aufgelistet.</translation>
    </message>
    <message>
        <source>There are none yet. Type openai-community/gpt2 above to fetch one.</source>
        <translation>Es gibt noch keine. Geben Sie oben openai-community/gpt2 ein, um eines zu holen.</translation>
    </message>
    <message>
        <source>An MLP tells two half circles apart, in a second.</source>
        <translation>Ein MLP unterscheidet zwei Halbkreise, in einer Sekunde.</translation>
    </message>
    <message>
        <source>An encoder and a decoder learn to reverse twelve digits, in a few seconds.</source>
        <translation>Ein Encoder und ein Decoder lernen in wenigen Sekunden, zwölf Ziffern umzukehren.</translation>
    </message>
    <message>
        <source>LeNet-5 learns the clothes of Fashion-MNIST, in about a minute.</source>
        <translation>LeNet-5 lernt in etwa einer Minute die Kleidung aus Fashion-MNIST.</translation>
    </message>
    <message>
        <source>A small ResNet learns the same images, in a few minutes.</source>
        <translation>Ein kleines ResNet lernt dieselben Bilder in wenigen Minuten.</translation>
    </message>
    <message>
        <source>A small MobileNet learns them too, in a few minutes.</source>
        <translation>Ein kleines MobileNet lernt sie ebenfalls in wenigen Minuten.</translation>
    </message>
    <message>
        <source>It reaches an accuracy of at least %1%.</source>
        <translation>Sie erreicht eine Genauigkeit von mindestens %1%.</translation>
    </message>
    <message>
        <source>Demos, which need no download</source>
        <translation>Demos, die keinen Download brauchen</translation>
    </message>
</context>
<context>
    <name>vernier::views::StepPlot</name>
    <message>
        <source>step</source>
        <translation>Schritt</translation>
    </message>
    <message>
        <source>Smoothing</source>
        <translation>Glättung</translation>
    </message>
    <message>
        <source>None</source>
        <translation>Keine</translation>
    </message>
    <message>
        <source>Medium</source>
        <translation>Mittel</translation>
    </message>
    <message>
        <source>Strong</source>
        <translation>Stark</translation>
    </message>
    <message>
        <source>Slight</source>
        <translation>Leicht</translation>
    </message>
</context>
<context>
    <name>vernier::views::SweepDialog</name>
    <message>
        <source>Queue a sweep</source>
        <translation>Versuchsreihe einreihen</translation>
    </message>
    <message>
        <source>&amp;Queue</source>
        <translation>&amp;Einreihen</translation>
    </message>
    <message>
        <source>&amp;Learning rates</source>
        <translation>&amp;Lernraten</translation>
    </message>
    <message>
        <source>&amp;Policies</source>
        <translation>&amp;Richtlinien</translation>
    </message>
    <message>
        <source>&amp;Folder</source>
        <translation>&amp;Ordner</translation>
    </message>
    <message>
        <source>your own</source>
        <translation>eigene</translation>
    </message>
    <message>
        <source>Give at least one rate, and tick at least one policy.</source>
        <translation>Geben Sie mindestens eine Rate an, und kreuzen Sie mindestens eine Richtlinie an.</translation>
    </message>
    <message>
        <source>Runs: %1, one after another, with the Training panel&apos;s other options. Each joins the Compare panel as it ends.</source>
        <translation>Läufe: %1, nacheinander, mit den übrigen Optionen des Bereichs Training. Jeder kommt an seinem Ende in den Bereich Vergleichen.</translation>
    </message>
</context>
<context>
    <name>vernier::views::TrainingPanel</name>
    <message>
        <source>Open a model, choose its data and press Start; or start the demo.</source>
        <translation>Öffnen Sie ein Modell, wählen Sie seine Daten und drücken Sie „Starten“; oder starten Sie die Demo.</translation>
    </message>
    <message>
        <source>&amp;Start</source>
        <translation>&amp;Starten</translation>
    </message>
    <message>
        <source>&amp;Queue</source>
        <translation>&amp;Einreihen</translation>
    </message>
    <message>
        <source>Start a run with these options when the jobs before it are done</source>
        <translation>Einen Lauf mit diesen Optionen starten, wenn die Aufträge davor fertig sind</translation>
    </message>
    <message>
        <source>Start &amp;detached</source>
        <translation>Ab&amp;gelöst starten</translation>
    </message>
    <message>
        <source>Start it as a process of its own, which goes on if the window closes</source>
        <translation>Als eigenen Prozess starten, der weiterläuft, wenn das Fenster geschlossen wird</translation>
    </message>
    <message>
        <source>Estimate t&amp;ime</source>
        <translation>Ze&amp;it schätzen</translation>
    </message>
    <message>
        <source>Time three steps, and predict how long the run would take</source>
        <translation>Drei Schritte messen und vorhersagen, wie lange der Lauf dauern würde</translation>
    </message>
    <message>
        <source>P&amp;ause</source>
        <translation>&amp;Pause</translation>
    </message>
    <message>
        <source>Hold the run in memory after this step, until this is pressed again</source>
        <translation>Den Lauf nach diesem Schritt im Speicher anhalten, bis dies erneut gedrückt wird</translation>
    </message>
    <message>
        <source>S&amp;top and save</source>
        <translation>S&amp;topp und sichern</translation>
    </message>
    <message>
        <source>Finish this step, and save a checkpoint and the model</source>
        <translation>Diesen Schritt beenden und einen Checkpoint sowie das Modell speichern</translation>
    </message>
    <message>
        <source>Res&amp;ume</source>
        <translation>F&amp;ortsetzen</translation>
    </message>
    <message>
        <source>Go on with this run from its last checkpoint</source>
        <translation>Diesen Lauf von seinem letzten Checkpoint aus fortsetzen</translation>
    </message>
    <message>
        <source>What the run has made</source>
        <translation>Was der Lauf erzeugt hat</translation>
    </message>
    <message>
        <source>Checkpoints and export</source>
        <translation>Checkpoints und Export</translation>
    </message>
    <message>
        <source>Replies</source>
        <translation>Antworten</translation>
    </message>
    <message>
        <source>Validation loss at step %1, measured: %2</source>
        <translation>Validierungsverlust in Schritt %1, gemessen: %2</translation>
    </message>
    <message>
        <source>Step %1 was skipped.</source>
        <translation>Schritt %1 wurde ausgelassen.</translation>
    </message>
    <message>
        <source>Step %1, measured: loss %2, gradient norm %3, learning rate %4, %L5 tokens/s</source>
        <translation>Schritt %1, gemessen: Verlust %2, Gradientennorm %3, Lernrate %4, %L5 Token/s</translation>
    </message>
    <message>
        <source>%1 (chosen)</source>
        <translation>%1 (gewählt)</translation>
    </message>
    <message>
        <source>Learning rate: %1. Epochs: %2. Steps: %L3. Validation rows: %L4.</source>
        <translation>Lernrate: %1. Epochen: %2. Schritte: %L3. Validierungszeilen: %L4.</translation>
    </message>
    <message>
        <source>Race short runs with these options, and take the best learning rate.</source>
        <translation>Kurze Läufe mit diesen Optionen vergleichen und die beste Lernrate übernehmen.</translation>
    </message>
    <message>
        <source>Scores</source>
        <translation>Bewertung</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>Suchen</translation>
    </message>
</context>
<context>
    <name>vernier::views::TypeMap</name>
    <message>
        <source>What the map shows</source>
        <translation>Was die Karte zeigt</translation>
    </message>
    <message>
        <source>Give the selection this type</source>
        <translation>Der Auswahl diesen Typ geben</translation>
    </message>
    <message>
        <source>Unpin</source>
        <translation>Lösen</translation>
    </message>
    <message>
        <source>removing every pin</source>
        <translation>alle Fixierungen lösen</translation>
    </message>
    <message>
        <source>Types by tensor and layer</source>
        <translation>Typen nach Tensor und Schicht</translation>
    </message>
    <message>
        <source>Unpin all %1</source>
        <translation>Alle %1 lösen</translation>
    </message>
    <message>
        <source>No pins</source>
        <translation>Nichts fixiert</translation>
    </message>
    <message>
        <source>Select cells, rows or layers, and press a type. Pinned tensors are underlined, and those that no policy can change are in italics.</source>
        <translation>Wählen Sie Zellen, Zeilen oder Schichten, und drücken Sie einen Typ. Fixierte Tensoren sind unterstrichen, unveränderliche kursiv.</translation>
    </message>
    <message>
        <source>There is no plan to show. Open a model, or undo an edit that was refused.</source>
        <translation>Es gibt keinen Plan. Öffnen Sie ein Modell, oder nehmen Sie eine abgelehnte Änderung zurück.</translation>
    </message>
    <message>
        <source>changing the selection&apos;s type</source>
        <translation>Typ der Auswahl ändern</translation>
    </message>
    <message>
        <source>Blocks</source>
        <translation>Blöcke</translation>
    </message>
    <message>
        <source>Hold the selected frozen matrices in four to eight bits</source>
        <translation>Die ausgewählten eingefrorenen Matrizen in vier bis acht Bit halten</translation>
    </message>
</context>
<context>
    <name>vernier::views::TypeMapModel</name>
    <message>
        <source>other</source>
        <translation>sonst</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::JobQueue</name>
    <message>
        <source>Warning: %1</source>
        <translation>Warnung: %1</translation>
    </message>
    <message>
        <source>Started.</source>
        <translation>Gestartet.</translation>
    </message>
    <message>
        <source>Stopped.</source>
        <translation>Angehalten.</translation>
    </message>
    <message>
        <source>Done.</source>
        <translation>Fertig.</translation>
    </message>
    <message>
        <source>Cancelled before it started.</source>
        <translation>Vor dem Start abgebrochen.</translation>
    </message>
    <message>
        <source>Job</source>
        <translation>Auftrag</translation>
    </message>
    <message>
        <source>State</source>
        <translation>Zustand</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>Fortschritt</translation>
    </message>
    <message>
        <source>Left (predicted)</source>
        <translation>Rest (vorhergesagt)</translation>
    </message>
    <message>
        <source>Latest</source>
        <translation>Zuletzt</translation>
    </message>
    <message>
        <source>waiting</source>
        <translation>wartet</translation>
    </message>
    <message>
        <source>running</source>
        <translation>läuft</translation>
    </message>
    <message>
        <source>stopping</source>
        <translation>hält an</translation>
    </message>
    <message>
        <source>done</source>
        <translation>fertig</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>gescheitert</translation>
    </message>
    <message>
        <source>cancelled</source>
        <translation>abgebrochen</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::JobsView</name>
    <message>
        <source>Jobs</source>
        <translation>Aufträge</translation>
    </message>
    <message>
        <source>The job&apos;s log</source>
        <translation>Das Protokoll des Auftrags</translation>
    </message>
    <message>
        <source>Runs, searches and measurements are listed here, each with its log.</source>
        <translation>Läufe, Suchen und Messungen werden hier aufgelistet, jeweils mit ihrem Protokoll.</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>Abbrechen</translation>
    </message>
    <message>
        <source>Cancel waiting</source>
        <translation>Wartende abbrechen</translation>
    </message>
    <message>
        <source>End it. A run first finishes its step and saves, unless this is pressed again.</source>
        <translation>Beenden. Ein Lauf schließt zuerst seinen Schritt ab und speichert, außer dies wird erneut gedrückt.</translation>
    </message>
    <message>
        <source>The run is saving</source>
        <translation>Der Lauf speichert</translation>
    </message>
    <message>
        <source>End it at once, and discard the steps since its last checkpoint?</source>
        <translation>Sofort beenden und die Schritte seit dem letzten Checkpoint verwerfen?</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::MainWindow</name>
    <message>
        <source>Progress</source>
        <translation>Fortschritt</translation>
    </message>
    <message>
        <source>Model, run or project</source>
        <translation>Modell, Lauf oder Projekt</translation>
    </message>
    <message>
        <source>A hub name like openai-community/gpt2, or the path of a model, a run or a project</source>
        <translation>Ein Hub-Name wie openai-community/gpt2 oder der Pfad eines Modells, Laufs oder Projekts</translation>
    </message>
    <message>
        <source>Location</source>
        <translation>Ort</translation>
    </message>
    <message>
        <source>Inspector</source>
        <translation>Inspektor</translation>
    </message>
    <message>
        <source>Jobs</source>
        <translation>Aufträge</translation>
    </message>
    <message>
        <source>A job is running. Wait for it or stop it, and then open this again.</source>
        <translation>Ein Auftrag läuft. Warten Sie ihn ab oder halten Sie ihn an, und öffnen Sie dies dann erneut.</translation>
    </message>
    <message>
        <source>The command is on the clipboard.</source>
        <translation>Der Befehl liegt in der Zwischenablage.</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>&amp;Datei</translation>
    </message>
    <message>
        <source>&amp;New project</source>
        <translation>&amp;Neues Projekt</translation>
    </message>
    <message>
        <source>&amp;Open a model or a run…</source>
        <translation>&amp;Modell oder Lauf öffnen…</translation>
    </message>
    <message>
        <source>Open a model or a run</source>
        <translation>Modell oder Lauf öffnen</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>Durchsuchen…</translation>
    </message>
    <message>
        <source>Open a file</source>
        <translation>Datei öffnen</translation>
    </message>
    <message>
        <source>Type a &amp;name</source>
        <translation>Namen &amp;eingeben</translation>
    </message>
    <message>
        <source>Open &amp;recent</source>
        <translation>&amp;Zuletzt geöffnet</translation>
    </message>
    <message>
        <source>Start the &amp;demo</source>
        <translation>&amp;Demo starten</translation>
    </message>
    <message>
        <source>&amp;Save the project</source>
        <translation>Projekt &amp;speichern</translation>
    </message>
    <message>
        <source>Save the project &amp;as…</source>
        <translation>Projekt speichern &amp;unter…</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>&amp;Beenden</translation>
    </message>
    <message>
        <source>&amp;Edit</source>
        <translation>&amp;Bearbeiten</translation>
    </message>
    <message>
        <source>&amp;Undo</source>
        <translation>&amp;Rückgängig</translation>
    </message>
    <message>
        <source>&amp;Redo</source>
        <translation>&amp;Wiederherstellen</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>Rückgängig</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>Wiederherstellen</translation>
    </message>
    <message>
        <source>&amp;Undo: %1</source>
        <translation>&amp;Rückgängig: %1</translation>
    </message>
    <message>
        <source>&amp;Redo: %1</source>
        <translation>&amp;Wiederherstellen: %1</translation>
    </message>
    <message>
        <source>Copy as &amp;command</source>
        <translation>Als &amp;Befehl kopieren</translation>
    </message>
    <message>
        <source>&amp;Find a tensor or a module</source>
        <translation>Tensor oder Modul &amp;suchen</translation>
    </message>
    <message>
        <source>Pick &amp;nothing</source>
        <translation>&amp;Nichts auswählen</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>&amp;Ansicht</translation>
    </message>
    <message>
        <source>Move this panel &amp;beside the others</source>
        <translation>Diesen Bereich &amp;neben die anderen stellen</translation>
    </message>
    <message>
        <source>&amp;Reset the layout</source>
        <translation>Anordnung &amp;zurücksetzen</translation>
    </message>
    <message>
        <source>&amp;Full screen</source>
        <translation>&amp;Vollbild</translation>
    </message>
    <message>
        <source>&amp;Theme</source>
        <translation>&amp;Farbschema</translation>
    </message>
    <message>
        <source>As the desktop</source>
        <translation>Wie die Arbeitsumgebung</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>Hell</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>Dunkel</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>&amp;Sprache</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>Sprache</translation>
    </message>
    <message>
        <source>It changes when the workbench is next started.</source>
        <translation>Sie ändert sich beim nächsten Start der Werkbank.</translation>
    </message>
    <message>
        <source>&amp;Jobs</source>
        <translation>Auft&amp;räge</translation>
    </message>
    <message>
        <source>&amp;Start the run, or queue it</source>
        <translation>Lauf &amp;starten oder einreihen</translation>
    </message>
    <message>
        <source>Start the run &amp;detached</source>
        <translation>Lauf &amp;abgelöst starten</translation>
    </message>
    <message>
        <source>Queue a s&amp;weep…</source>
        <translation>&amp;Versuchsreihe einreihen…</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>&amp;Hilfe</translation>
    </message>
    <message>
        <source>&amp;Keys and pointer</source>
        <translation>&amp;Tasten und Maus</translation>
    </message>
    <message>
        <source>Everywhere: the menus show their shortcuts. Tab goes through a panel, and Ctrl+Tab to the next one.</source>
        <translation>Überall: Die Menüs zeigen ihre Tastenkürzel. Tab geht durch einen Bereich, Strg+Tab zum nächsten.</translation>
    </message>
    <message>
        <source>In the graph: the arrow keys go from box to box, Enter or a double click folds and unfolds, plus and minus or Ctrl with the wheel zoom, and Home shows all.</source>
        <translation>Im Graphen: Die Pfeiltasten gehen von Kasten zu Kasten, Eingabetaste oder Doppelklick klappen auf und zu, Plus und Minus oder Strg mit dem Mausrad zoomen, und Pos1 zeigt alles.</translation>
    </message>
    <message>
        <source>In a plot: the arrow keys or dragging pan, plus and minus or the wheel zoom, Home or a double click shows all, L changes the scale, and the right button opens its menu.</source>
        <translation>In einem Diagramm: Pfeiltasten oder Ziehen verschieben, Plus und Minus oder das Mausrad zoomen, Pos1 oder ein Doppelklick zeigt alles, L wechselt die Skala, und die rechte Maustaste öffnet das Menü.</translation>
    </message>
    <message>
        <source>What is measured is drawn solid, what is predicted dashed or hollow, and what is emulated dotted or as a triangle.</source>
        <translation>Gemessenes wird durchgezogen gezeichnet, Vorhergesagtes gestrichelt oder hohl und Emuliertes gepunktet oder als Dreieck.</translation>
    </message>
    <message>
        <source>Keys and pointer</source>
        <translation>Tasten und Maus</translation>
    </message>
    <message>
        <source>&amp;About Vernier</source>
        <translation>Über &amp;Vernier</translation>
    </message>
    <message>
        <source>About Vernier</source>
        <translation>Über Vernier</translation>
    </message>
    <message>
        <source>Vernier %1, a workbench for fine-tuning models.</source>
        <translation>Vernier %1, eine Werkbank zum Feinabstimmen von Modellen.</translation>
    </message>
    <message>
        <source>The German and Chinese texts are machine-translated. Messages that come from the engine are in English, as on the command line.</source>
        <translation>Die deutschen und chinesischen Texte sind maschinell übersetzt. Meldungen aus der Engine sind englisch, wie auf der Befehlszeile.</translation>
    </message>
    <message>
        <source>About &amp;Qt</source>
        <translation>Über &amp;Qt</translation>
    </message>
    <message>
        <source>Jobs are waiting</source>
        <translation>Aufträge warten</translation>
    </message>
    <message>
        <source>Close the window, and drop the jobs that have not started?</source>
        <translation>Das Fenster schließen und die noch nicht gestarteten Aufträge verwerfen?</translation>
    </message>
    <message>
        <source>Open a GGUF file, a &amp;project or a calibration…</source>
        <translation>GGUF-Datei, &amp;Projekt oder Kalibrierung öffnen…</translation>
    </message>
    <message>
        <source>Models, projects and calibrations (*.gguf *.vernier *.json)</source>
        <translation>Modelle, Projekte und Kalibrierungen (*.gguf *.vernier *.json)</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::PanelTabs</name>
    <message>
        <source>Panels</source>
        <translation>Bereiche</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Previewer</name>
    <message>
        <source>Reading…</source>
        <translation>Wird gelesen…</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Profiler</name>
    <message>
        <source>Exported to %1</source>
        <translation>Nach %1 exportiert</translation>
    </message>
    <message>
        <source>Open a calibration</source>
        <translation>Kalibrierung öffnen</translation>
    </message>
    <message>
        <source>Opened %1</source>
        <translation>%1 geöffnet</translation>
    </message>
    <message>
        <source>Calibrate</source>
        <translation>Kalibrieren</translation>
    </message>
    <message>
        <source>Calibrated. Plans and profiles for this device now use it.</source>
        <translation>Kalibriert. Pläne und Profile für dieses Gerät verwenden es jetzt.</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>Profil</translation>
    </message>
    <message>
        <source>Profiled. Change an option and profile again to compare.</source>
        <translation>Profil erstellt. Ändern Sie eine Option und erstellen Sie es zum Vergleich erneut.</translation>
    </message>
    <message>
        <source>Tune kernels</source>
        <translation>Kernel abstimmen</translation>
    </message>
    <message>
        <source>Tuned. Runs and profiles with these options now use it.</source>
        <translation>Abgestimmt. Läufe und Profile mit diesen Optionen verwenden es jetzt.</translation>
    </message>
    <message>
        <source>Tuning found no gain.</source>
        <translation>Die Abstimmung fand keinen Gewinn.</translation>
    </message>
    <message>
        <source>Advise on layouts</source>
        <translation>Zu Layouts beraten</translation>
    </message>
    <message>
        <source>Time products</source>
        <translation>Produkte messen</translation>
    </message>
    <message>
        <source>Export a report</source>
        <translation>Bericht exportieren</translation>
    </message>
    <message>
        <source>Predict scaling</source>
        <translation>Skalierung vorhersagen</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::ProjectFile</name>
    <message>
        <source>Save the project</source>
        <translation>Projekt speichern</translation>
    </message>
    <message>
        <source>Vernier projects (*.vernier)</source>
        <translation>Vernier-Projekte (*.vernier)</translation>
    </message>
    <message>
        <source>Unsaved changes</source>
        <translation>Ungespeicherte Änderungen</translation>
    </message>
    <message>
        <source>The options or the policy have been changed. Save them as a project?</source>
        <translation>Die Optionen oder die Richtlinie wurden geändert. Als Projekt speichern?</translation>
    </message>
    <message>
        <source>%1 has been changed. Save it?</source>
        <translation>%1 wurde geändert. Speichern?</translation>
    </message>
    <message>
        <source>It is saved, but the demo&apos;s model and data will go with this window. `vernier demo --out FOLDER` makes ones that stay.</source>
        <translation>Es ist gespeichert, aber Modell und Daten der Demo verschwinden mit diesem Fenster. `vernier demo --out ORDNER` erzeugt bleibende.</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Prompter</name>
    <message>
        <source>Stopped.</source>
        <translation>Angehalten.</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Replier</name>
    <message>
        <source>Stopped.</source>
        <translation>Angehalten.</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Session</name>
    <message>
        <source>Attached: process %1 is training this run, and goes on if the window closes.</source>
        <translation>Verbunden: Prozess %1 trainiert diesen Lauf und macht weiter, wenn das Fenster geschlossen wird.</translation>
    </message>
    <message>
        <source>The run&apos;s process has ended.</source>
        <translation>Der Prozess des Laufs ist beendet.</translation>
    </message>
    <message>
        <source>Paused. The run keeps its memory.</source>
        <translation>Pausiert. Der Lauf behält seinen Speicher.</translation>
    </message>
    <message>
        <source>Estimate the time</source>
        <translation>Zeit schätzen</translation>
    </message>
    <message>
        <source>Export %1</source>
        <translation>%1 exportieren</translation>
    </message>
    <message>
        <source>The run is finishing its step, and will then save.</source>
        <translation>Der Lauf beendet seinen Schritt und speichert dann.</translation>
    </message>
    <message>
        <source>Train %1</source>
        <translation>%1 trainieren</translation>
    </message>
    <message>
        <source>Start %1 detached</source>
        <translation>%1 abgelöst starten</translation>
    </message>
    <message>
        <source>Resume %1</source>
        <translation>%1 fortsetzen</translation>
    </message>
    <message>
        <source>The demo</source>
        <translation>Die Demo</translation>
    </message>
    <message>
        <source>The search measures on your data. Choose a file for Data in the Training panel.</source>
        <translation>Die Suche misst auf Ihren Daten. Wählen Sie im Bereich Training eine Datei für „Daten“.</translation>
    </message>
    <message>
        <source>Search for a policy</source>
        <translation>Richtlinie suchen</translation>
    </message>
    <message>
        <source>The check measures on your data. Choose a file for Data in the Training panel.</source>
        <translation>Die Prüfung misst auf Ihren Daten. Wählen Sie im Bereich Training eine Datei für „Daten“.</translation>
    </message>
    <message>
        <source>Check parity</source>
        <translation>Parität prüfen</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>Wird gestartet…</translation>
    </message>
    <message>
        <source>Stopped.</source>
        <translation>Angehalten.</translation>
    </message>
    <message>
        <source>The run is no longer followed. Open it again to try anew.</source>
        <translation>Der Lauf wird nicht mehr verfolgt. Öffnen Sie ihn erneut, um es noch einmal zu versuchen.</translation>
    </message>
    <message>
        <source>%1 with %2 parameters, %3 a batch, on %4</source>
        <translation>%1 mit %2 Parametern, %3 pro Batch, auf %4</translation>
    </message>
    <message>
        <source>Open a model first: its plan says which device the policy is for.</source>
        <translation>Öffnen Sie zuerst ein Modell: Sein Plan nennt das Gerät, für das die Richtlinie gilt.</translation>
    </message>
    <message>
        <source>Score %1</source>
        <translation>%1 bewerten</translation>
    </message>
    <message>
        <source>Search for a learning rate</source>
        <translation>Lernrate suchen</translation>
    </message>
</context>
</TS>
