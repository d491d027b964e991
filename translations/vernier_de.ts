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
    <message>
        <source>The stronger the colour, the more bytes a box writes, over all of its layers.</source>
        <translation>Je kräftiger die Farbe, desto mehr Bytes schreibt ein Kasten, über alle seine Schichten.</translation>
    </message>
    <message>
        <source>The stronger the colour, the longer a box takes, over all of its layers.</source>
        <translation>Je kräftiger die Farbe, desto länger braucht ein Kasten über alle seine Schichten.</translation>
    </message>
    <message>
        <source>The stronger the colour, the larger a box&apos;s share of this phase&apos;s time. Profile, in the Roofline panel, measures it.</source>
        <translation>Je kräftiger die Farbe, desto größer der Anteil eines Kastens an der Zeit dieser Phase. Das Profil unter Roofline misst ihn.</translation>
    </message>
    <message>
        <source>The worst tensor of each box at step %1. It loses if over 1% of it underflows or over 10% of its updates are lost, and is broken if any of it overflows or is not finite.</source>
        <translation>Der schlechteste Tensor jedes Kastens in Schritt %1. Er verliert, wenn über 1% davon unterläuft oder über 10% seiner Aktualisierungen verloren gehen, und ist defekt, wenn etwas davon überläuft oder nicht endlich ist.</translation>
    </message>
    <message>
        <source>Products are blue, attention is orange, norms are green, embeddings and the loss are pink. ● marks a weight that is trained, and ○ one that is frozen.</source>
        <translation>Produkte sind blau, Attention ist orange, Normen sind grün, Embeddings und der Verlust rosa. ● markiert ein trainiertes Gewicht, ○ ein eingefrorenes.</translation>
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
    <name>Engine</name>
    <message>
        <source>expected a number, found &apos;%1&apos;</source>
        <translation>Zahl erwartet, &apos;%1&apos; gefunden</translation>
    </message>
    <message>
        <source>expected a whole number, found &apos;%1&apos;</source>
        <translation>ganze Zahl erwartet, &apos;%1&apos; gefunden</translation>
    </message>
    <message>
        <source>expected a size like 900MiB or 2GiB, found &apos;%1&apos;</source>
        <translation>Größe wie 900MiB oder 2GiB erwartet, &apos;%1&apos; gefunden</translation>
    </message>
    <message>
        <source>expected at least %1, found %2</source>
        <translation>mindestens %1 erwartet, %2 gefunden</translation>
    </message>
    <message>
        <source>expected at most %1, found %2</source>
        <translation>höchstens %1 erwartet, %2 gefunden</translation>
    </message>
    <message>
        <source>expected less than %1, found %2</source>
        <translation>weniger als %1 erwartet, %2 gefunden</translation>
    </message>
    <message>
        <source>%1 applies only with %2</source>
        <translation>%1 gilt nur mit %2</translation>
    </message>
    <message>
        <source>--user and --assistant go together, like --user &apos;{question}&apos; --assistant &apos;{answer}&apos;</source>
        <translation>--user und --assistant gehören zusammen, etwa --user &apos;{question}&apos; --assistant &apos;{answer}&apos;</translation>
    </message>
    <message>
        <source>--eval-every needs validation rows; set --val-fraction above 0</source>
        <translation>--eval-every braucht Validierungszeilen; setzen Sie --val-fraction über 0</translation>
    </message>
    <message>
        <source>--patience counts evaluations, and so needs --val-fraction and --eval-every above 0</source>
        <translation>--patience zählt Auswertungen und braucht daher --val-fraction und --eval-every über 0</translation>
    </message>
    <message>
        <source>--user or --assistant names {%1}, but the columns are %2</source>
        <translation>--user oder --assistant nennt {%1}, aber die Spalten sind %2</translation>
    </message>
    <message>
        <source>--columns names &apos;%1&apos;, but the columns are %2</source>
        <translation>--columns nennt &apos;%1&apos;, aber die Spalten sind %2</translation>
    </message>
    <message>
        <source>training has raised the validation loss. The likeliest cause is a learning rate, --lr %1, or a number of epochs, %2, that is too high for this data</source>
        <translation>das Training hat den Validierungsverlust erhöht. Am ehesten ist die Lernrate, --lr %1, oder die Zahl der Epochen, %2, für diese Daten zu hoch</translation>
    </message>
    <message>
        <source>this exists, and an export replaces nothing; choose another --to</source>
        <translation>das gibt es schon, und ein Export ersetzt nichts; ändern Sie --to</translation>
    </message>
    <message>
        <source>Rows that repeat another, and so count more</source>
        <translation>Zeilen, die eine andere wiederholen und daher mehr zählen</translation>
    </message>
    <message>
        <source>Rows that give another answer to the same prompt</source>
        <translation>Zeilen mit einer anderen Antwort auf denselben Prompt</translation>
    </message>
    <message>
        <source>Validation rows whose prompt is trained on, which flatters their scores</source>
        <translation>Validierungszeilen, deren Prompt trainiert wird, was ihre Werte schönt</translation>
    </message>
    <message>
        <source>The first is row %1, with training row %2.</source>
        <translation>Die erste ist Zeile %1, mit Trainingszeile %2.</translation>
    </message>
    <message>
        <source>The first is row %1, with row %2.</source>
        <translation>Die erste ist Zeile %1, mit Zeile %2.</translation>
    </message>
    <message>
        <source>The answers are lopsided, so the rare ones may not be learned: &apos;%1&apos; has %2 rows, and &apos;%3&apos; %4.</source>
        <translation>Die Antworten sind ungleich verteilt, seltene werden vielleicht nicht gelernt: &apos;%1&apos; hat %2 Zeilen und &apos;%3&apos; %4.</translation>
    </message>
    <message>
        <source>The values of &apos;%1&apos; are lopsided, so the rare ones may not be learned: &apos;%2&apos; has %3 rows, and &apos;%4&apos; %5.</source>
        <translation>Die Werte von &apos;%1&apos; sind ungleich verteilt, seltene werden vielleicht nicht gelernt: &apos;%2&apos; hat %3 Zeilen und &apos;%4&apos; %5.</translation>
    </message>
    <message>
        <source>Only the first %1 rows were compared.</source>
        <translation>Nur die ersten %1 Zeilen wurden verglichen.</translation>
    </message>
    <message>
        <source>The winner is --lr %1, where a run would have chosen %2. The search took %3 and %4 steps; the run has %5 (measured).</source>
        <translation>Gewonnen hat --lr %1; ein Lauf hätte %2 gewählt. Die Suche brauchte %3 und %4 Schritte; der Lauf hat %5.</translation>
    </message>
    <message>
        <source>%1 prompts were answered in %2 (measured).</source>
        <translation>%1 Prompts wurden in %2 beantwortet.</translation>
    </message>
    <message>
        <source>%1 answers had not ended after %2 tokens; --max-new allows more.</source>
        <translation>%1 Antworten waren nach %2 Tokens nicht zu Ende; --max-new erlaubt mehr.</translation>
    </message>
    <message>
        <source>On general text, the model diverges from its base by %1 nats a token (KL, over %2 tokens).</source>
        <translation>Auf allgemeinem Text weicht das Modell um %1 Nats je Token von seiner Basis ab (KL, über %2 Tokens).</translation>
    </message>
    <message>
        <source>Confusion of the answers, with a column for what the model said:</source>
        <translation>Verwechslungen der Antworten, mit einer Spalte für das, was das Modell sagte:</translation>
    </message>
    <message>
        <source>Confusion of &apos;%1&apos;, with a column for what the model said:</source>
        <translation>Verwechslungen von &apos;%1&apos;, mit einer Spalte für das, was das Modell sagte:</translation>
    </message>
    <message>
        <source>Confusion of the answers</source>
        <translation>Verwechslungen der Antworten</translation>
    </message>
    <message>
        <source>Confusion of &apos;%1&apos;</source>
        <translation>Verwechslungen von &apos;%1&apos;</translation>
    </message>
    <message>
        <source>Field &apos;%1&apos;</source>
        <translation>Feld &apos;%1&apos;</translation>
    </message>
    <message>
        <source>this message and a reply of %1 tokens exceed the context of %2; shorten it, raise --seq or lower --max-new</source>
        <translation>diese Nachricht und eine Antwort von %1 Tokens sprengen den Kontext von %2; kürzen Sie sie, erhöhen Sie --seq oder senken Sie --max-new</translation>
    </message>
    <message>
        <source>Scores</source>
        <translation>Bewertung</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>Bewerten</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>Ergebnis</translation>
    </message>
    <message>
        <source>95% interval</source>
        <translation>95-%-Intervall</translation>
    </message>
    <message>
        <source>Base</source>
        <translation>Basis</translation>
    </message>
    <message>
        <source>Its interval</source>
        <translation>Ihr Intervall</translation>
    </message>
    <message>
        <source>Exact match</source>
        <translation>Genau richtig</translation>
    </message>
    <message>
        <source>Valid JSON</source>
        <translation>Gültiges JSON</translation>
    </message>
    <message>
        <source>Accuracy</source>
        <translation>Trefferquote</translation>
    </message>
    <message>
        <source>Accuracy, by the mean token</source>
        <translation>Trefferquote, nach dem mittleren Token</translation>
    </message>
    <message>
        <source>Expected</source>
        <translation>Erwartet</translation>
    </message>
    <message>
        <source>(other)</source>
        <translation>(andere)</translation>
    </message>
    <message>
        <source>Round</source>
        <translation>Runde</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>Schritte</translation>
    </message>
    <message>
        <source>Training loss, by quarters</source>
        <translation>Trainingsverlust, nach Vierteln</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>diverged</source>
        <translation>divergiert</translation>
    </message>
    <message>
        <source>the run had finished; raise %1 to go further</source>
        <translation>der Lauf war fertig; erhöhen Sie %1, um weiterzumachen</translation>
    </message>
    <message>
        <source> (`vernier data` lists the bad records, and --skip-bad-rows leaves them out)</source>
        <translation> (die Seite Daten listet die fehlerhaften Datensätze, und --skip-bad-rows lässt sie aus)</translation>
    </message>
    <message>
        <source>--teacher is required: name the model to distill from</source>
        <translation>--teacher fehlt: Nennen Sie das Modell, von dem destilliert wird</translation>
    </message>
    <message>
        <source>Both answers have grown less likely, the chosen ones too, so the model may be drifting to text that is like neither. Read some of its answers. If they have suffered, lower --lr, raise --beta, or take --objective orpo.</source>
        <translation>Beide Antworten sind unwahrscheinlicher geworden, auch die gewählten. Das Modell driftet also vielleicht zu Text, der keiner von beiden gleicht. Lesen Sie einige seiner Antworten. Haben sie gelitten, senken Sie --lr, erhöhen Sie --beta oder nehmen Sie --objective orpo.</translation>
    </message>
</context>
<context>
    <name>Guide</name>
    <message>
        <source>Model</source>
        <translation>Modell</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>Daten</translation>
    </message>
    <message>
        <source>Train</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>Evaluate</source>
        <translation>Bewertung</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>Chat</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>Export</translation>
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
        <source>Parity</source>
        <translation>Parität</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>Modell wählen</translation>
    </message>
    <message>
        <source>Try it as it is</source>
        <translation>Unverändert testen</translation>
    </message>
    <message>
        <source>Try the result</source>
        <translation>Ergebnis testen</translation>
    </message>
    <message>
        <source>After training</source>
        <translation>Nach dem Training</translation>
    </message>
    <message>
        <source>Choose a format</source>
        <translation>Format wählen</translation>
    </message>
    <message>
        <source>Choose a file</source>
        <translation>Datei wählen</translation>
    </message>
    <message>
        <source>Needs mending</source>
        <translation>Zu korrigieren</translation>
    </message>
    <message>
        <source>Step %L1 of %L2</source>
        <translation>Schritt %L1 von %L2</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>Diverged</source>
        <translation>Divergiert</translation>
    </message>
    <message>
        <source>Stopped at %L1 of %L2</source>
        <translation>Halt bei %L1 von %L2</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>Fertig</translation>
    </message>
    <message>
        <source>Does not fit</source>
        <translation>Passt nicht</translation>
    </message>
    <message>
        <source>Ready to start</source>
        <translation>Startbereit</translation>
    </message>
    <message>
        <source>After model and data</source>
        <translation>Nach Modell und Daten</translation>
    </message>
    <message>
        <source>Score the run</source>
        <translation>Lauf bewerten</translation>
    </message>
    <message>
        <source>%L1 of %L2 right</source>
        <translation>%L1 von %L2 richtig</translation>
    </message>
    <message>
        <source>Stop and save</source>
        <translation>Anhalten und sichern</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>Stopp</translation>
    </message>
    <message>
        <source>See why it diverged</source>
        <translation>Ursache ansehen</translation>
    </message>
    <message>
        <source>Choose data…</source>
        <translation>Daten wählen…</translation>
    </message>
    <message>
        <source>Mend the data</source>
        <translation>Daten korrigieren</translation>
    </message>
    <message>
        <source>Mend the options</source>
        <translation>Optionen korrigieren</translation>
    </message>
    <message>
        <source>Make it fit</source>
        <translation>Passend machen</translation>
    </message>
    <message>
        <source>Set up training</source>
        <translation>Training einrichten</translation>
    </message>
    <message>
        <source>Start training</source>
        <translation>Training starten</translation>
    </message>
    <message>
        <source>Chat with it</source>
        <translation>Damit chatten</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>Fortsetzen</translation>
    </message>
    <message>
        <source>Evaluate the run</source>
        <translation>Lauf bewerten</translation>
    </message>
    <message>
        <source>Apply the fix</source>
        <translation>Korrektur übernehmen</translation>
    </message>
    <message>
        <source>the fix</source>
        <translation>die Korrektur</translation>
    </message>
    <message>
        <source>Run of %1</source>
        <translation>Lauf von %1</translation>
    </message>
    <message>
        <source>Use these columns</source>
        <translation>Diese Spalten nehmen</translation>
    </message>
    <message>
        <source>Has no tokenizer</source>
        <translation>Hat keinen Tokenizer</translation>
    </message>
    <message>
        <source>Allow %1</source>
        <translation>%1 erlauben</translation>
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
        <source>It is written by %1, which moves %2.</source>
        <translation>Geschrieben wird er von %1; dabei werden %2 bewegt.</translation>
    </message>
    <message>
        <source>It is first read by %1, which moves %2.</source>
        <translation>Zuerst gelesen wird er von %1; dabei werden %2 bewegt.</translation>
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
        <source>Kernel %1: %2</source>
        <translation>Kernel %1: %2</translation>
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
    <message>
        <source>Place: ≈ %1</source>
        <translation>Platz: ≈ %1</translation>
    </message>
    <message>
        <source>Cost: ≈ %1</source>
        <translation>Kosten: ≈ %1</translation>
    </message>
    <message>
        <source>It multiplies in %1 △.</source>
        <translation>Es multipliziert in %1 △.</translation>
    </message>
    <message>
        <source>Its roof is %1, and ≈ %2 of its time is above that.</source>
        <translation>Sein Dach ist %1, und ≈ %2 seiner Zeit liegen darüber.</translation>
    </message>
    <message>
        <source>That takes %1.</source>
        <translation>Das dauert %1.</translation>
    </message>
    <message>
        <source>That is ≈ %1 of a step&apos;s time. Profile, in the Roofline panel, measures it.</source>
        <translation>Das sind ≈ %1 der Zeit eines Schritts. Das Profil unter Roofline misst es.</translation>
    </message>
    <message>
        <source>At step %1 of the run</source>
        <translation>In Schritt %1 des Laufs</translation>
    </message>
    <message>
        <source>≈ Memory at the peak</source>
        <translation>≈ Speicher an der Spitze</translation>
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
    <name>OptionField</name>
    <message>
        <source>default</source>
        <translation>Vorgabe</translation>
    </message>
    <message>
        <source>%1 (chosen)</source>
        <translation>%1 (gewählt)</translation>
    </message>
    <message>
        <source>a file, a folder or a data set</source>
        <translation>Datei, Ordner oder Datensatz</translation>
    </message>
    <message>
        <source>the next free one in runs/</source>
        <translation>der nächste freie in runs/</translation>
    </message>
    <message>
        <source>nothing</source>
        <translation>nichts</translation>
    </message>
    <message>
        <source>none</source>
        <translation>keine</translation>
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
        <source>NAME=VALUE, or a JSON object</source>
        <translation>NAME=WERT oder ein JSON-Objekt</translation>
    </message>
    <message>
        <source>Imitate the answers</source>
        <translation>Die Antworten nachahmen</translation>
    </message>
    <message>
        <source>Distill a teacher</source>
        <translation>Ein Lehrermodell destillieren</translation>
    </message>
    <message>
        <source>a larger model</source>
        <translation>ein größeres Modell</translation>
    </message>
    <message>
        <source>DPO: prefer the chosen</source>
        <translation>DPO: Gewähltes vorziehen</translation>
    </message>
    <message>
        <source>ORPO: imitate and prefer</source>
        <translation>ORPO: nachahmen, vorziehen</translation>
    </message>
    <message>
        <source>KTO: thumbs up and down</source>
        <translation>KTO: Daumen hoch, runter</translation>
    </message>
</context>
<context>
    <name>Problem</name>
    <message>
        <source>Turn on “%1”</source>
        <translation>„%1“ einschalten</translation>
    </message>
    <message>
        <source>Show the data</source>
        <translation>Daten zeigen</translation>
    </message>
    <message>
        <source>Use the default</source>
        <translation>Vorgabe nehmen</translation>
    </message>
    <message>
        <source>Say which column is the question, and which the answer.</source>
        <translation>Geben Sie an, welche Spalte die Frage ist und welche die Antwort.</translation>
    </message>
    <message>
        <source>Use %1</source>
        <translation>%1 nehmen</translation>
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
        <source>The adapter is in %1</source>
        <translation>Der Adapter liegt in %1</translation>
    </message>
    <message>
        <source>The model is in %1</source>
        <translation>Das Modell liegt in %1</translation>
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
    <message>
        <source>Its weights are here now.</source>
        <translation>Seine Gewichte sind jetzt da.</translation>
    </message>
    <message>
        <source>The validation loss went from %1 to %2.</source>
        <translation>Der Validierungsverlust ging von %1 auf %2.</translation>
    </message>
    <message>
        <source>A step takes %1 s. All %2 steps would take ≈ %3.</source>
        <translation>Ein Schritt dauert %1 s. Alle %2 Schritte würden ≈ %3 dauern.</translation>
    </message>
    <message>
        <source>Loaded again, its logits differ by %1 of their norm.</source>
        <translation>Neu geladen weichen seine Logits um %1 ihrer Norm ab.</translation>
    </message>
    <message>
        <source>the search</source>
        <translation>die Suche</translation>
    </message>
    <message>
        <source>The winner is applied. Its error is %1 on the search&apos;s rows and %2 on unseen ones. Click a point to apply another.</source>
        <translation>Der Sieger ist übernommen. Sein Fehler beträgt %1 auf den Zeilen der Suche und %2 auf ungesehenen. Klicken Sie auf einen Punkt, um einen anderen zu übernehmen.</translation>
    </message>
    <message>
        <source>Every layer agrees, on %1 tokens.</source>
        <translation>Jede Schicht stimmt überein, auf %1 Tokens.</translation>
    </message>
    <message>
        <source>%1 is the first layer to depart, by %2 where %3 is allowed.</source>
        <translation>%1 weicht als erste Schicht ab, um %2, wo %3 erlaubt ist.</translation>
    </message>
    <message>
        <source>The demo&apos;s model is right on %1% of %2 test images.</source>
        <translation>Das Modell der Demo erkennt %1% von %2 Testbildern richtig.</translation>
    </message>
    <message>
        <source>The demo&apos;s model answers %1% of %2 held-out questions exactly.</source>
        <translation>Das Modell der Demo beantwortet %1% von %2 zurückgehaltenen Fragen exakt.</translation>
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
        <source>about %1 × %2 tokens</source>
        <translation>etwa %1 × %2 Token</translation>
    </message>
    <message>
        <source>Racing learning rates</source>
        <translation>Lernraten im Wettlauf</translation>
    </message>
    <message>
        <source>Weighing inputs</source>
        <translation>Eingaben werden gewichtet</translation>
    </message>
    <message>
        <source>%1 tokens/s</source>
        <translation>%1 Tokens/s</translation>
    </message>
    <message>
        <source>%1 targets/s</source>
        <translation>%1 Ziele/s</translation>
    </message>
    <message>
        <source>≈ %1 left</source>
        <translation>noch ≈ %1</translation>
    </message>
    <message>
        <source>To fit, it recomputes activations, for ≈ %1 more time.</source>
        <translation>Um zu passen, berechnet es Aktivierungen neu, für ≈ %1 mehr Zeit.</translation>
    </message>
    <message>
        <source>Answering</source>
        <translation>Antworten</translation>
    </message>
    <message>
        <source>The base is answering</source>
        <translation>Die Basis antwortet</translation>
    </message>
</context>
<context>
    <name>vernier::views::ArenasPlot</name>
    <message>
        <source>Arenas</source>
        <translation>Arenen</translation>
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
        <source>Bandwidth against working set</source>
        <translation>Bandbreite über der Arbeitsmenge</translation>
    </message>
    <message>
        <source>fitted levels</source>
        <translation>angepasste Ebenen</translation>
    </message>
    <message>
        <source>GB/s</source>
        <translation>GB/s</translation>
    </message>
</context>
<context>
    <name>vernier::views::BudgetBar</name>
    <message>
        <source>Memory against the budget</source>
        <translation>Speicher im Verhältnis zum Budget</translation>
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
        <source>the run: %1</source>
        <translation>der Lauf: %1</translation>
    </message>
</context>
<context>
    <name>vernier::views::ChatPage</name>
    <message>
        <source>Beside the base</source>
        <translation>Neben der Basis</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>Nachricht</translation>
    </message>
    <message>
        <source>Type a message. Enter sends it, and Shift+Enter begins a new line.</source>
        <translation>Schreiben Sie eine Nachricht. Enter sendet sie, Umschalt+Enter beginnt eine neue Zeile.</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>Senden</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>S&amp;topp</translation>
    </message>
    <message>
        <source>Kind of prompt</source>
        <translation>Art des Prompts</translation>
    </message>
    <message>
        <source>A conversation</source>
        <translation>Ein Gespräch</translation>
    </message>
    <message>
        <source>Text to continue</source>
        <translation>Text zum Fortsetzen</translation>
    </message>
    <message>
        <source>Token ids, like 1,2,3</source>
        <translation>Token-IDs, etwa 1,2,3</translation>
    </message>
    <message>
        <source>Sampling</source>
        <translation>Sampling</translation>
    </message>
    <message>
        <source>New chat</source>
        <translation>Neuer Chat</translation>
    </message>
    <message>
        <source>default</source>
        <translation>Vorgabe</translation>
    </message>
    <message>
        <source>Chat with the result</source>
        <translation>Chat mit dem Ergebnis</translation>
    </message>
    <message>
        <source>Choose a model first</source>
        <translation>Wählen Sie zuerst ein Modell</translation>
    </message>
    <message>
        <source>Chat with %1</source>
        <translation>Chat mit %1</translation>
    </message>
    <message>
        <source>A job has the machine now.</source>
        <translation>Ein Auftrag belegt gerade den Rechner.</translation>
    </message>
    <message>
        <source>This model writes no text.</source>
        <translation>Dieses Modell schreibt keinen Text.</translation>
    </message>
    <message>
        <source>As suits the model</source>
        <translation>Passend zum Modell</translation>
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
        <source>State</source>
        <translation>Zustand</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>Schritte</translation>
    </message>
    <message>
        <source>Last loss</source>
        <translation>Letzter Verlust</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>Tokens/s</source>
        <translation>Tokens/s</translation>
    </message>
    <message>
        <source>Peak memory</source>
        <translation>Speicherspitze</translation>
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
        <source>learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>norm</source>
        <translation>Norm</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>Tokens/s</translation>
    </message>
    <message>
        <source>loss</source>
        <translation>Verlust</translation>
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
        <source>The column for %1</source>
        <translation>Die Spalte für %1</translation>
    </message>
    <message>
        <source>(none)</source>
        <translation>(keine)</translation>
    </message>
    <message>
        <source>Question and answer</source>
        <translation>Frage und Antwort</translation>
    </message>
    <message>
        <source>Question</source>
        <translation>Frage</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>Antwort</translation>
    </message>
    <message>
        <source>Choose a column</source>
        <translation>Spalte wählen</translation>
    </message>
    <message>
        <source>Detect</source>
        <translation>Erkennen</translation>
    </message>
    <message>
        <source>Chosen and rejected</source>
        <translation>Gewählt und abgelehnt</translation>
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
    <message>
        <source>records</source>
        <translation>Datensätze</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataPage</name>
    <message>
        <source>Bad records</source>
        <translation>Fehlerhafte Datensätze</translation>
    </message>
    <message>
        <source>Choose a file…</source>
        <translation>Datei wählen…</translation>
    </message>
    <message>
        <source>&amp;Read again</source>
        <translation>&amp;Neu einlesen</translation>
    </message>
    <message>
        <source>Drop a file here</source>
        <translation>Datei hier ablegen</translation>
    </message>
    <message>
        <source>A table with a column of questions and one of answers, conversations, or plain text.</source>
        <translation>Eine Tabelle mit einer Spalte für Fragen und einer für Antworten, Gespräche oder einfacher Text.</translation>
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
        <source>Read as %1. Tokens: %L2, of which %L3 are targets.</source>
        <translation>Als %1 gelesen. Tokens: %L2, davon %L3 Ziele.</translation>
    </message>
    <message>
        <source>Rows are never padded. Packing would join them into %L1, for fewer steps.</source>
        <translation>Zeilen werden nie aufgefüllt. Packen würde sie zu %L1 zusammenfassen, für weniger Schritte.</translation>
    </message>
    <message>
        <source>Rows with no targets: %L1.</source>
        <translation>Zeilen ohne Ziele: %L1.</translation>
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
        <source>Which column is the question, and which the answer?</source>
        <translation>Welche Spalte ist die Frage, welche die Antwort?</translation>
    </message>
    <message>
        <source>The model cannot learn from this yet</source>
        <translation>Daraus kann das Modell noch nicht lernen</translation>
    </message>
    <message>
        <source>%L1 rows, ready to train on</source>
        <translation>%L1 Zeilen, bereit zum Training</translation>
    </message>
    <message>
        <source>%L1 rows, with something to look at</source>
        <translation>%L1 Zeilen, mit Auffälligkeiten</translation>
    </message>
    <message>
        <source>What should it learn from?</source>
        <translation>Woraus soll es lernen?</translation>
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
        <source>An answer is judged by what is blue and underlined.</source>
        <translation>Eine Antwort wird nach dem beurteilt, was blau und unterstrichen ist.</translation>
    </message>
    <message>
        <source>Each row is a pair: the model learns to prefer the chosen answer to the rejected one.</source>
        <translation>Jede Zeile ist ein Paar: Das Modell lernt, die gewählte Antwort der abgelehnten vorzuziehen.</translation>
    </message>
    <message>
        <source>Desirable answers: %L1. Undesirable ones: %L2.</source>
        <translation>Erwünschte Antworten: %L1. Unerwünschte: %L2.</translation>
    </message>
    <message>
        <source>Pairs that are left out, because their answers are the same: %L1.</source>
        <translation>Ausgelassene Paare, deren Antworten gleich sind: %L1.</translation>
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
    <message>
        <source>Chosen</source>
        <translation>Gewählt</translation>
    </message>
    <message>
        <source>Rejected</source>
        <translation>Abgelehnt</translation>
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
    <name>vernier::views::EvaluatePage</name>
    <message>
        <source>Validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>Right answers</source>
        <translation>Richtige Antworten</translation>
    </message>
    <message>
        <source>Rows better, and worse</source>
        <translation>Zeilen besser und schlechter</translation>
    </message>
    <message>
        <source>Change on general text (KL)</source>
        <translation>Änderung auf allgemeinem Text (KL)</translation>
    </message>
    <message>
        <source>Rows that changed</source>
        <translation>Geänderte Zeilen</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>Befunde</translation>
    </message>
    <message>
        <source>Row</source>
        <translation>Zeile</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>Änderung</translation>
    </message>
    <message>
        <source>Prompt</source>
        <translation>Prompt</translation>
    </message>
    <message>
        <source>Expected</source>
        <translation>Erwartet</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>Vorher</translation>
    </message>
    <message>
        <source>After</source>
        <translation>Nachher</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>Bewerten</translation>
    </message>
    <message>
        <source>It now answers %1 of unseen prompts exactly; before, %2</source>
        <translation>Es beantwortet jetzt %1 ungesehener Prompts genau; vorher %2</translation>
    </message>
    <message>
        <source>It predicts unseen rows better than before</source>
        <translation>Es sagt ungesehene Zeilen besser vorher als zuvor</translation>
    </message>
    <message>
        <source>It predicts unseen rows no better than before</source>
        <translation>Es sagt ungesehene Zeilen nicht besser vorher als zuvor</translation>
    </message>
    <message>
        <source>This run held no rows out</source>
        <translation>Dieser Lauf hat keine Zeilen zurückgehalten</translation>
    </message>
    <message>
        <source>Train a model first</source>
        <translation>Trainieren Sie zuerst ein Modell</translation>
    </message>
    <message>
        <source>%1 nats</source>
        <translation>%1 Nats</translation>
    </message>
    <message>
        <source>%L1 and %L2</source>
        <translation>%L1 und %L2</translation>
    </message>
    <message>
        <source>worse</source>
        <translation>schlechter</translation>
    </message>
    <message>
        <source>better</source>
        <translation>besser</translation>
    </message>
    <message>
        <source>For multiple choice: A,B,C,D</source>
        <translation>Für Multiple Choice: A,B,C,D</translation>
    </message>
    <message>
        <source>The run is still training</source>
        <translation>Der Lauf trainiert noch</translation>
    </message>
    <message>
        <source>Scoring asks the model the questions that it was not trained on, before and after the run.</source>
        <translation>Beim Bewerten beantwortet das Modell Fragen, auf die es nicht trainiert wurde, vor und nach dem Lauf.</translation>
    </message>
</context>
<context>
    <name>vernier::views::ExportPage</name>
    <message>
        <source>Size</source>
        <translation>Größe</translation>
    </message>
    <message>
        <source>Drift of the weights</source>
        <translation>Abweichung der Gewichte</translation>
    </message>
    <message>
        <source>Share of the fine-tune kept</source>
        <translation>Erhaltener Anteil des Feintunings</translation>
    </message>
    <message>
        <source>How far rounding moves them, as a share of their norm</source>
        <translation>Wie weit das Runden sie verschiebt, als Anteil ihrer Norm</translation>
    </message>
    <message>
        <source>It is measured once the export has been loaded again</source>
        <translation>Er wird gemessen, sobald der Export neu geladen ist</translation>
    </message>
    <message>
        <source>To use it</source>
        <translation>So nutzen Sie es</translation>
    </message>
    <message>
        <source>E&amp;xport</source>
        <translation>E&amp;xportieren</translation>
    </message>
    <message>
        <source>For Ollama</source>
        <translation>Für Ollama</translation>
    </message>
    <message>
        <source>One GGUF file with its Modelfile. LM Studio and llama.cpp read it too.</source>
        <translation>Eine GGUF-Datei mit ihrem Modelfile. Auch LM Studio und llama.cpp lesen sie.</translation>
    </message>
    <message>
        <source>For transformers</source>
        <translation>Für transformers</translation>
    </message>
    <message>
        <source>A folder with the whole model, its tokenizer and its template.</source>
        <translation>Ein Ordner mit dem ganzen Modell, seinem Tokenizer und seiner Vorlage.</translation>
    </message>
    <message>
        <source>Adapter</source>
        <translation>Adapter</translation>
    </message>
    <message>
        <source>Only what LoRA has learned, for PEFT. It is small, and needs its base.</source>
        <translation>Nur was LoRA gelernt hat, für PEFT. Er ist klein und braucht seine Basis.</translation>
    </message>
    <message>
        <source>GGUF, for llama.cpp and Ollama</source>
        <translation>GGUF, für llama.cpp und Ollama</translation>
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
        <source>GGUF adapter</source>
        <translation>GGUF-Adapter</translation>
    </message>
    <message>
        <source>Core ML package</source>
        <translation>Core-ML-Paket</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>Durchsuchen…</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>Format</translation>
    </message>
    <message>
        <source>From</source>
        <translation>Aus</translation>
    </message>
    <message>
        <source>Name a new file</source>
        <translation>Neue Datei benennen</translation>
    </message>
    <message>
        <source>Choose an empty folder</source>
        <translation>Leeren Ordner wählen</translation>
    </message>
    <message>
        <source>As in the Precision panel</source>
        <translation>Wie im Bereich „Genauigkeit“</translation>
    </message>
    <message>
        <source>The checkpoint of step %1</source>
        <translation>Der Checkpoint von Schritt %1</translation>
    </message>
    <message>
        <source>Where will it run?</source>
        <translation>Wo soll es laufen?</translation>
    </message>
    <message>
        <source>Train a model first</source>
        <translation>Trainieren Sie zuerst ein Modell</translation>
    </message>
    <message>
        <source>The run is still training</source>
        <translation>Der Lauf trainiert noch</translation>
    </message>
    <message>
        <source>The run&apos;s result</source>
        <translation>Das Ergebnis des Laufs</translation>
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
    <message>
        <source>Find a tensor</source>
        <translation>Tensor suchen</translation>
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
    <message>
        <source>this policy</source>
        <translation>diese Richtlinie</translation>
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
        <source>More</source>
        <translation>Mehr</translation>
    </message>
    <message>
        <source>Colour by kind</source>
        <translation>Farbe nach Art</translation>
    </message>
    <message>
        <source>%1 parameters, of which %2 are trained</source>
        <translation>%1 Parameter, davon werden %2 trainiert</translation>
    </message>
    <message>
        <source>all</source>
        <translation>alle</translation>
    </message>
    <message>
        <source>≈ %1 in this phase. Sizes and work are predicted. Green marks a parameter, and blue an op.</source>
        <translation>≈ %1 in dieser Phase. Größen und Arbeit sind vorhergesagt. Grün markiert einen Parameter, Blau eine Operation.</translation>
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
    <message>
        <source>elements</source>
        <translation>Elemente</translation>
    </message>
</context>
<context>
    <name>vernier::views::Inspector</name>
    <message>
        <source>Inspector</source>
        <translation>Inspektor</translation>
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
        <source>best checkpoint</source>
        <translation>bester Checkpoint</translation>
    </message>
    <message>
        <source>training loss</source>
        <translation>Trainingsverlust</translation>
    </message>
    <message>
        <source>validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>loss</source>
        <translation>Verlust</translation>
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
        <source>Step %1: %2 live, in %3, %4</source>
        <translation>Schritt %1: %2 leben, in %3, %4</translation>
    </message>
    <message>
        <source>One scale</source>
        <translation>Ein Maßstab</translation>
    </message>
    <message>
        <source>Off gives each arena the whole height</source>
        <translation>Ausgeschaltet bekommt jede Arena die ganze Höhe</translation>
    </message>
    <message>
        <source>Open a model to see its memory</source>
        <translation>Öffnen Sie ein Modell, um seinen Speicher zu sehen</translation>
    </message>
    <message>
        <source>It fits: ≈ %1 of %2</source>
        <translation>Es passt: ≈ %1 von %2</translation>
    </message>
    <message>
        <source>It does not fit: ≈ %1 of %2</source>
        <translation>Es passt nicht: ≈ %1 von %2</translation>
    </message>
    <message>
        <source>Its tensors take %1 of that, on the %2.</source>
        <translation>Seine Tensoren belegen davon %1, auf der %2.</translation>
    </message>
    <message>
        <source>Its tensors take %1 of that, and the process the rest.</source>
        <translation>Seine Tensoren belegen davon %1, der Prozess den Rest.</translation>
    </message>
    <message>
        <source>With every saving it would need %1, and no narrower type, LoRA or shorter sequence would do.</source>
        <translation>Mit jeder Einsparung bräuchte es %1, und weder ein schmalerer Typ noch LoRA oder eine kürzere Sequenz würde reichen.</translation>
    </message>
    <message>
        <source>Recomputing and smaller micro-batches alone would bring it to %1.</source>
        <translation>Neuberechnen und kleinere Mikro-Batches allein brächten es auf %1.</translation>
    </message>
    <message>
        <source>The process that ran it took %1.</source>
        <translation>Der Prozess, der es ausführte, belegte %1.</translation>
    </message>
    <message>
        <source>Looking for other ways…</source>
        <translation>Andere Wege werden gesucht…</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>Es wird geplant…</translation>
    </message>
    <message>
        <source>This is with LoRA.</source>
        <translation>Das gilt mit LoRA.</translation>
    </message>
    <message>
        <source>This is with LoRA, on weights in %1.</source>
        <translation>Das gilt mit LoRA, auf Gewichten in %1.</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModelCards</name>
    <message>
        <source>Models</source>
        <translation>Modelle</translation>
    </message>
    <message>
        <source>%1 parameters</source>
        <translation>%1 Parameter</translation>
    </message>
    <message>
        <source>Fits here with LoRA</source>
        <translation>Passt hier mit LoRA</translation>
    </message>
    <message>
        <source>Fits here in fewer bits</source>
        <translation>Passt hier mit weniger Bits</translation>
    </message>
    <message>
        <source>Too large for this machine</source>
        <translation>Zu groß für diesen Rechner</translation>
    </message>
    <message>
        <source>To be downloaded from the hub</source>
        <translation>Noch nicht heruntergeladen</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModelPage</name>
    <message>
        <source>Download the weights now</source>
        <translation>Gewichte jetzt laden</translation>
    </message>
    <message>
        <source>Otherwise the first run or chat downloads them</source>
        <translation>Sonst lädt sie der erste Lauf oder Chat</translation>
    </message>
    <message>
        <source>Your runs</source>
        <translation>Ihre Läufe</translation>
    </message>
    <message>
        <source>Fine-tune a language model on this machine</source>
        <translation>Ein Sprachmodell auf diesem Rechner feintunen</translation>
    </message>
    <message>
        <source>Choose a model to start from, give it your examples, train, and export the result for Ollama or transformers.</source>
        <translation>Wählen Sie ein Ausgangsmodell, geben Sie ihm Ihre Beispiele, trainieren Sie, und exportieren Sie das Ergebnis für Ollama oder transformers.</translation>
    </message>
    <message>
        <source>Model, run or project</source>
        <translation>Modell, Lauf oder Projekt</translation>
    </message>
    <message>
        <source>A hub name like Qwen/Qwen3-0.6B, or the path of a model, a run or a project</source>
        <translation>Ein Hub-Name wie Qwen/Qwen3-0.6B oder der Pfad eines Modells, Laufs oder Projekts</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>Öffnen</translation>
    </message>
    <message>
        <source>A folder…</source>
        <translation>Ein Ordner…</translation>
    </message>
    <message>
        <source>A GGUF file…</source>
        <translation>Eine GGUF-Datei…</translation>
    </message>
    <message>
        <source>A two-layer Llama learns to sort twelve digits, in a few seconds.</source>
        <translation>Ein Llama mit zwei Schichten lernt in wenigen Sekunden, zwölf Ziffern zu sortieren.</translation>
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
        <source>Or watch a demo, which needs no download:</source>
        <translation>Oder eine Demo ansehen, ohne Download:</translation>
    </message>
    <message>
        <source>%1 is open: %2 with %3 parameters.</source>
        <translation>%1 ist geöffnet: %2 mit %3 Parametern.</translation>
    </message>
    <message>
        <source>Open a model or a run</source>
        <translation>Modell oder Lauf öffnen</translation>
    </message>
    <message>
        <source>Open a file</source>
        <translation>Datei öffnen</translation>
    </message>
    <message>
        <source>Models, projects and calibrations (*.gguf *.vernier *.json)</source>
        <translation>Modelle, Projekte und Kalibrierungen (*.gguf *.vernier *.json)</translation>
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
        <source>The run diverged at step %1.</source>
        <translation>Der Lauf ist in Schritt %1 divergiert.</translation>
    </message>
    <message>
        <source>&amp;Apply the fix</source>
        <translation>&amp;Korrektur übernehmen</translation>
    </message>
    <message>
        <source>Step %1</source>
        <translation>Schritt %1</translation>
    </message>
    <message>
        <source>At step %1, %2 of the updates to %3 were too small to change it. That is harmless where the learning rate or the gradient is near zero; otherwise, keep masters or round stochastically.</source>
        <translation>In Schritt %1 waren %2 der Updates von %3 zu klein, um es zu ändern. Das ist harmlos, wo Lernrate oder Gradient fast null sind; behalten Sie sonst Master-Gewichte oder runden Sie stochastisch.</translation>
    </message>
    <message>
        <source>%1 of %2 became zero when it was stored. A wider type or a larger loss scale would keep it.</source>
        <translation>%1 von %2 wurden beim Speichern zu null. Ein breiterer Typ oder eine größere Verlustskala würde sie erhalten.</translation>
    </message>
    <message>
        <source>%1 overflowed at step %2.</source>
        <translation>%1 lief in Schritt %2 über.</translation>
    </message>
    <message>
        <source>Every tensor is sound</source>
        <translation>Jeder Tensor ist in Ordnung</translation>
    </message>
    <message>
        <source>The run is finite, but rounding loses something</source>
        <translation>Der Lauf ist endlich, aber das Runden verliert etwas</translation>
    </message>
    <message>
        <source>None overflows, and none loses much to rounding.</source>
        <translation>Keiner läuft über, und keiner verliert viel durch Runden.</translation>
    </message>
    <message>
        <source>The fix is applied. Start the run again on the Train page.</source>
        <translation>Die Korrektur ist übernommen. Starten Sie den Lauf unter Training neu.</translation>
    </message>
</context>
<context>
    <name>vernier::views::OptionsDocument</name>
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
        <source>LoRA alpha</source>
        <translation>LoRA-Alpha</translation>
    </message>
    <message>
        <source>LoRA dropout</source>
        <translation>LoRA-Dropout</translation>
    </message>
    <message>
        <source>LoRA targets</source>
        <translation>LoRA-Ziele</translation>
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
        <source>Objective</source>
        <translation>Trainingsziel</translation>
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
        <source>Template variables</source>
        <translation>Vorlagenvariablen</translation>
    </message>
    <message>
        <source>Template&apos;s date</source>
        <translation>Datum der Vorlage</translation>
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
        <source>Truncate</source>
        <translation>Kürzen</translation>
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
        <source>Validation split</source>
        <translation>Validierungsauswahl</translation>
    </message>
    <message>
        <source>Evaluate every</source>
        <translation>Auswerten alle</translation>
    </message>
    <message>
        <source>Patience</source>
        <translation>Geduld</translation>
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
        <source>Saving</source>
        <translation>Sichern</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>Ergebnis</translation>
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
        <source>Saved dtype</source>
        <translation>Gesicherter Typ</translation>
    </message>
    <message>
        <source>Shard size</source>
        <translation>Teilgröße</translation>
    </message>
    <message>
        <source>Policy</source>
        <translation>Richtlinie</translation>
    </message>
    <message>
        <source>Save as</source>
        <translation>Speichern als</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>Datentyp</translation>
    </message>
    <message>
        <source>Longest reply</source>
        <translation>Längste Antwort</translation>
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
        <source>Min-p</source>
        <translation>Min-p</translation>
    </message>
    <message>
        <source>Repetition penalty</source>
        <translation>Wiederholungsstrafe</translation>
    </message>
    <message>
        <source>Stop ids</source>
        <translation>Stopp-IDs</translation>
    </message>
    <message>
        <source>Columns of multiple choice</source>
        <translation>Spalten für Multiple Choice</translation>
    </message>
    <message>
        <source>Export all the same</source>
        <translation>Trotzdem exportieren</translation>
    </message>
    <message>
        <source>Text to continue</source>
        <translation>Text zum Fortsetzen</translation>
    </message>
    <message>
        <source>Question</source>
        <translation>Frage</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>Antwort</translation>
    </message>
    <message>
        <source>Preferences and distillation</source>
        <translation>Präferenzen und Destillation</translation>
    </message>
    <message>
        <source>Beta</source>
        <translation>Beta</translation>
    </message>
    <message>
        <source>Desirable weight</source>
        <translation>Gewicht der erwünschten</translation>
    </message>
    <message>
        <source>Undesirable weight</source>
        <translation>Gewicht der unerwünschten</translation>
    </message>
    <message>
        <source>Teacher</source>
        <translation>Lehrermodell</translation>
    </message>
    <message>
        <source>Teacher&apos;s temperature</source>
        <translation>Temperatur des Lehrermodells</translation>
    </message>
    <message>
        <source>Label weight</source>
        <translation>Gewicht der Labels</translation>
    </message>
</context>
<context>
    <name>vernier::views::OptionsForm</name>
    <message>
        <source>Browse</source>
        <translation>Durchsuchen</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>Suchen</translation>
    </message>
    <message>
        <source>Race short runs with these options, and take the best learning rate.</source>
        <translation>Kurze Läufe mit diesen Optionen vergleichen und die beste Lernrate übernehmen.</translation>
    </message>
    <message>
        <source>LoRA</source>
        <translation>LoRA</translation>
    </message>
    <message>
        <source>4-bit LoRA</source>
        <translation>4-Bit-LoRA</translation>
    </message>
    <message>
        <source>All weights</source>
        <translation>Alle Gewichte</translation>
    </message>
    <message>
        <source>Trains small adapters beside the model. That is quick, and needs little memory.</source>
        <translation>Trainiert kleine Adapter neben dem Modell. Das geht schnell und braucht wenig Speicher.</translation>
    </message>
    <message>
        <source>Trains adapters beside a model that is held in four bits. That needs the least memory.</source>
        <translation>Trainiert Adapter neben einem Modell in vier Bit. Das braucht am wenigsten Speicher.</translation>
    </message>
    <message>
        <source>Trains the whole model. That needs several times the memory of LoRA.</source>
        <translation>Trainiert das ganze Modell. Das braucht ein Mehrfaches des Speichers von LoRA.</translation>
    </message>
    <message>
        <source>Method</source>
        <translation>Methode</translation>
    </message>
    <message>
        <source>Find an option</source>
        <translation>Option suchen</translation>
    </message>
    <message>
        <source>Fewer options</source>
        <translation>Weniger Optionen</translation>
    </message>
    <message>
        <source>All options</source>
        <translation>Alle Optionen</translation>
    </message>
    <message>
        <source>Mend it</source>
        <translation>Korrigieren</translation>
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
        <source>Check runs the policy a layer at a time, on your data and device.</source>
        <translation>Die Prüfung führt die Richtlinie Schicht für Schicht aus, auf Ihren Daten und Ihrem Gerät.</translation>
    </message>
</context>
<context>
    <name>vernier::views::ParityPlot</name>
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
    <message>
        <source>≈ tolerance</source>
        <translation>≈ Toleranz</translation>
    </message>
    <message>
        <source>agrees</source>
        <translation>stimmt überein</translation>
    </message>
    <message>
        <source>departs</source>
        <translation>weicht ab</translation>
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
        <source>≈ Size</source>
        <translation>≈ Größe</translation>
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
    <message>
        <source>The search measures on your data, within your budget.</source>
        <translation>Die Suche misst auf Ihren Daten, innerhalb Ihres Budgets.</translation>
    </message>
    <message>
        <source>Open a model to see its types</source>
        <translation>Öffnen Sie ein Modell, um seine Typen zu sehen</translation>
    </message>
    <message>
        <source>Memory %1, error of the gradient %2</source>
        <translation>Speicher %1, Fehler des Gradienten %2</translation>
    </message>
    <message>
        <source>Of that, weights take %1, gradients %2, the optimizer %3 and activations %4.</source>
        <translation>Davon belegen Gewichte %1, Gradienten %2, der Optimierer %3 und Aktivierungen %4.</translation>
    </message>
    <message>
        <source>The error is only an order of magnitude until a search has measured this model.</source>
        <translation>Der Fehler ist nur eine Größenordnung, bis eine Suche dieses Modell vermessen hat.</translation>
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
        <source>Change</source>
        <translation>Änderung</translation>
    </message>
    <message>
        <source>(no module)</source>
        <translation>(kein Modul)</translation>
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
    <message>
        <source>Recoverable</source>
        <translation>Einsparbar</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>FLOPs</translation>
    </message>
    <message>
        <source>Bytes</source>
        <translation>Bytes</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>Zeit</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>Vorher</translation>
    </message>
</context>
<context>
    <name>vernier::views::RewardPlot</name>
    <message>
        <source>Rewards</source>
        <translation>Belohnungen</translation>
    </message>
    <message>
        <source>reward</source>
        <translation>Belohnung</translation>
    </message>
    <message>
        <source>chosen</source>
        <translation>gewählt</translation>
    </message>
    <message>
        <source>rejected</source>
        <translation>abgelehnt</translation>
    </message>
    <message>
        <source>%1, validation</source>
        <translation>%1, Validierung</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePanel</name>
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
        <source>Before: %1</source>
        <translation>Vorher: %1</translation>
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
    <message>
        <source>%1 take %2</source>
        <translation>%1 dauern %2</translation>
    </message>
    <message>
        <source> (≈ %1 was foreseen)</source>
        <translation> (≈ %1 waren vorhergesagt)</translation>
    </message>
    <message>
        <source>E&amp;xport this page…</source>
        <translation>Seite e&amp;xportieren…</translation>
    </message>
    <message>
        <source>Tune looks for faster kernels for the present options. Later runs use what it finds.</source>
        <translation>Das Tuning sucht schnellere Kernel für die jetzigen Optionen. Spätere Läufe nutzen, was es findet.</translation>
    </message>
    <message>
        <source>Export this page</source>
        <translation>Diese Seite exportieren</translation>
    </message>
    <message>
        <source>Press Profile to see where the time of a step goes.</source>
        <translation>Erstellen Sie ein Profil, um zu sehen, wohin die Zeit eines Schritts geht.</translation>
    </message>
    <message>
        <source>Press Calibrate to measure this device, and then Profile to see where the time of a step goes.</source>
        <translation>Kalibrieren Sie dieses Gerät, und erstellen Sie dann ein Profil, um zu sehen, wohin die Zeit eines Schritts geht.</translation>
    </message>
    <message>
        <source>%1 takes the most time: %2. Calibrate shows what limits it.</source>
        <translation>%1 braucht am längsten: %2. Die Kalibrierung zeigt, was es begrenzt.</translation>
    </message>
    <message>
        <source>Arithmetic limits %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>Die Rechenleistung begrenzt %1 eines Schritts, und %2 könnte am meisten gewinnen: ≈ %3.</translation>
    </message>
    <message>
        <source>Memory&apos;s bandwidth limits %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>Die Speicherbandbreite begrenzt %1 eines Schritts, und %2 könnte am meisten gewinnen: ≈ %3.</translation>
    </message>
    <message>
        <source>Launching small ops takes %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>Das Starten kleiner Operationen kostet %1 eines Schritts, und %2 könnte am meisten gewinnen: ≈ %3.</translation>
    </message>
    <message>
        <source>%1, threads: %2. The peak in fp32 is %3, and that of main memory %4.</source>
        <translation>%1, Threads: %2. Die Spitze in fp32 ist %3, die des Hauptspeichers %4.</translation>
    </message>
    <message>
        <source>Profile times a step of the open model, with the present options.</source>
        <translation>Das Profil misst einen Schritt des offenen Modells mit den jetzigen Optionen.</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePlot</name>
    <message>
        <source>The roofline</source>
        <translation>Die Roofline</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1 auf %2</translation>
    </message>
    <message>
        <source>before</source>
        <translation>vorher</translation>
    </message>
    <message>
        <source>this step</source>
        <translation>dieser Schritt</translation>
    </message>
    <message>
        <source>FLOPs a byte</source>
        <translation>FLOPs je Byte</translation>
    </message>
    <message>
        <source>GFLOP/s</source>
        <translation>GFLOP/s</translation>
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
    <name>vernier::views::RunList</name>
    <message>
        <source>Runs</source>
        <translation>Läufe</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>Lauf</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>Modell</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>Daten</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>Datum</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>Ergebnis</translation>
    </message>
    <message>
        <source>State</source>
        <translation>Zustand</translation>
    </message>
    <message>
        <source>validation loss %1 → %2</source>
        <translation>Validierungsverlust %1 → %2</translation>
    </message>
    <message>
        <source>loss %1</source>
        <translation>Verlust %1</translation>
    </message>
    <message>
        <source>training</source>
        <translation>Training</translation>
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
        <source>stopped at %L1 of %L2</source>
        <translation>angehalten bei %L1 von %L2</translation>
    </message>
    <message>
        <source>stopped at step %L1</source>
        <translation>angehalten in Schritt %L1</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>Fortsetzen</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>Öffnen</translation>
    </message>
</context>
<context>
    <name>vernier::views::ScalePlot</name>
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
    <name>vernier::views::Sidebar</name>
    <message>
        <source>Pages</source>
        <translation>Seiten</translation>
    </message>
    <message>
        <source>FINE-TUNE</source>
        <translation>FEINTUNING</translation>
    </message>
    <message>
        <source>INSTRUMENTS</source>
        <translation>INSTRUMENTE</translation>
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
        <source>this machine</source>
        <translation>diesem Rechner</translation>
    </message>
    <message>
        <source>Plan for</source>
        <translation>Plan für</translation>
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
    <name>vernier::views::Strip</name>
    <message>
        <source>Model</source>
        <translation>Modell</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>Daten</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>Gerät</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>Fortschritt</translation>
    </message>
    <message numerus="yes">
        <source>CPU, %n thread(s)</source>
        <translation>
            <numerusform>CPU, %n Thread</numerusform>
            <numerusform>CPU, %n Threads</numerusform>
        </translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>Speicher</translation>
    </message>
    <message>
        <source>Too large: %1 of %2</source>
        <translation>Zu groß: %1 von %2</translation>
    </message>
    <message>
        <source>Just fits: %1 of %2</source>
        <translation>Passt knapp: %1 von %2</translation>
    </message>
    <message>
        <source>Fits: %1 of %2</source>
        <translation>Passt: %1 von %2</translation>
    </message>
    <message>
        <source>Its steps took</source>
        <translation>Dauer der Schritte</translation>
    </message>
    <message>
        <source>Time left</source>
        <translation>Restzeit</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>Zeit</translation>
    </message>
    <message>
        <source>From the device&apos;s calibration, or else from a typical device. Estimate time, on the Train page, times real steps.</source>
        <translation>Aus der Kalibrierung des Geräts, sonst von einem typischen Gerät. Die Zeitschätzung unter Training misst echte Schritte.</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>Es wird geplant…</translation>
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
        <source>Runs: %1, one after another, with the window&apos;s other options. Each joins the Compare panel as it ends.</source>
        <translation>Läufe: %1, nacheinander, mit den übrigen Optionen des Fensters. Jeder kommt am Ende zum Vergleich hinzu.</translation>
    </message>
</context>
<context>
    <name>vernier::views::TrainPage</name>
    <message>
        <source>Step</source>
        <translation>Schritt</translation>
    </message>
    <message>
        <source>Loss</source>
        <translation>Verlust</translation>
    </message>
    <message>
        <source>Tokens/s</source>
        <translation>Tokens/s</translation>
    </message>
    <message>
        <source>Checkpoints</source>
        <translation>Checkpoints</translation>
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
        <source>&amp;Queue</source>
        <translation>&amp;Einreihen</translation>
    </message>
    <message>
        <source>&amp;Start</source>
        <translation>&amp;Starten</translation>
    </message>
    <message>
        <source>Start a run with these options when the jobs before it are done</source>
        <translation>Einen Lauf mit diesen Optionen starten, wenn die Aufträge davor fertig sind</translation>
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
        <source>Res&amp;ume</source>
        <translation>F&amp;ortsetzen</translation>
    </message>
    <message>
        <source>Go on with this run from its last checkpoint</source>
        <translation>Diesen Lauf von seinem letzten Checkpoint aus fortsetzen</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>Validierungsverlust</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>Hinweis</translation>
    </message>
    <message>
        <source>Search, beside the learning rate, races short runs and takes the best.</source>
        <translation>Die Suche neben der Lernrate lässt kurze Läufe antreten und nimmt den besten.</translation>
    </message>
    <message>
        <source>What the run has made</source>
        <translation>Was der Lauf erzeugt hat</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>Lernrate</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>Training</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1 auf %2</translation>
    </message>
    <message>
        <source>Ready to train</source>
        <translation>Bereit zum Training</translation>
    </message>
    <message>
        <source>Choose a model and data first</source>
        <translation>Wählen Sie zuerst Modell und Daten</translation>
    </message>
    <message>
        <source>%1 of %L2</source>
        <translation>%1 von %L2</translation>
    </message>
    <message>
        <source>skipped</source>
        <translation>übersprungen</translation>
    </message>
    <message>
        <source>Gradient norm %1, learning rate %2</source>
        <translation>Gradientennorm %1, Lernrate %2</translation>
    </message>
    <message>
        <source>Validation loss, step %L1</source>
        <translation>Validierung, Schritt %L1</translation>
    </message>
    <message>
        <source>Learning rate: %1. Epochs: %2. Steps: %L3. Validation rows: %L4.</source>
        <translation>Lernrate: %1. Epochen: %2. Schritte: %L3. Validierungszeilen: %L4.</translation>
    </message>
    <message>
        <source>the best</source>
        <translation>der beste</translation>
    </message>
    <message>
        <source>Not ready to train</source>
        <translation>Nicht bereit zum Training</translation>
    </message>
    <message>
        <source>Ready to train, from random weights</source>
        <translation>Bereit zum Training, mit zufälligen Gewichten</translation>
    </message>
    <message>
        <source>Accuracy</source>
        <translation>Trefferquote</translation>
    </message>
    <message>
        <source>Validation accuracy</source>
        <translation>Trefferquote der Validierung</translation>
    </message>
    <message>
        <source>How often the better answer has the higher reward. The margin is %1.</source>
        <translation>Wie oft die bessere Antwort die höhere Belohnung hat. Der Abstand ist %1.</translation>
    </message>
</context>
<context>
    <name>vernier::views::Transcript</name>
    <message>
        <source>Before the run</source>
        <translation>Vor dem Lauf</translation>
    </message>
    <message>
        <source>The model as it is</source>
        <translation>Das unveränderte Modell</translation>
    </message>
    <message>
        <source>After the run</source>
        <translation>Nach dem Lauf</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>Gespräch</translation>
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
    <name>vernier::views::WaysToFit</name>
    <message>
        <source>LoRA of rank %1</source>
        <translation>LoRA mit Rang %1</translation>
    </message>
    <message>
        <source>frozen weights in %1</source>
        <translation>eingefrorenen Gewichten in %1</translation>
    </message>
    <message>
        <source>the optimizer %1</source>
        <translation>dem Optimierer %1</translation>
    </message>
    <message>
        <source>the policy %1</source>
        <translation>der Richtlinie %1</translation>
    </message>
    <message>
        <source>rows of at most %1 tokens</source>
        <translation>Zeilen von höchstens %1 Tokens</translation>
    </message>
    <message>
        <source>It would fit with</source>
        <translation>Es würde passen mit</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>Speicher</translation>
    </message>
    <message>
        <source>Time for a token</source>
        <translation>Zeit je Token</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>Übernehmen</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Chatter</name>
    <message numerus="yes">
        <source>%n token(s)</source>
        <translation>
            <numerusform>%n Token</numerusform>
            <numerusform>%n Tokens</numerusform>
        </translation>
    </message>
    <message>
        <source>%1 tokens/s</source>
        <translation>%1 Tokens/s</translation>
    </message>
    <message>
        <source>stopped</source>
        <translation>angehalten</translation>
    </message>
    <message>
        <source>cut at the longest reply</source>
        <translation>bei der längsten Antwort abgeschnitten</translation>
    </message>
    <message>
        <source>it ended its reply at once</source>
        <translation>es hat seine Antwort sofort beendet</translation>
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
    <message>
        <source>Time left</source>
        <translation>Restzeit</translation>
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
        <source>About &amp;Qt</source>
        <translation>Über &amp;Qt</translation>
    </message>
    <message>
        <source>Open a GGUF file, a &amp;project or a calibration…</source>
        <translation>GGUF-Datei, &amp;Projekt oder Kalibrierung öffnen…</translation>
    </message>
    <message>
        <source>run %1</source>
        <translation>Lauf %1</translation>
    </message>
    <message>
        <source>%1 with %2 parameters, %3 a batch, on %4</source>
        <translation>%1 mit %2 Parametern, %3 pro Batch, auf %4</translation>
    </message>
    <message>
        <source>Close the window?</source>
        <translation>Fenster schließen?</translation>
    </message>
    <message>
        <source>A run is training. It would finish its step and save, and could be resumed later.</source>
        <translation>Ein Lauf trainiert. Er würde seinen Schritt beenden und sichern und ließe sich später fortsetzen.</translation>
    </message>
    <message>
        <source>The jobs that have not started would be dropped.</source>
        <translation>Die noch nicht gestarteten Aufträge würden verworfen.</translation>
    </message>
    <message>
        <source>Stop, save and close</source>
        <translation>Anhalten, sichern und schließen</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>Schließen</translation>
    </message>
    <message>
        <source>≈ predicted     △ emulated     All else is measured.</source>
        <translation>≈ vorhergesagt     △ emuliert     Alles andere ist gemessen.</translation>
    </message>
    <message>
        <source>&amp;Next page</source>
        <translation>&amp;Nächste Seite</translation>
    </message>
    <message>
        <source>&amp;Previous page</source>
        <translation>Vorige &amp;Seite</translation>
    </message>
    <message>
        <source>The German and Chinese texts are machine-translated. The engine&apos;s rarer messages are in English, as on the command line.</source>
        <translation>Die deutschen und chinesischen Texte sind maschinell übersetzt. Seltenere Meldungen der Engine sind englisch, wie auf der Kommandozeile.</translation>
    </message>
    <message>
        <source>This page shows run %1, which is of %2. Open %3 again to put that run away.</source>
        <translation>Diese Seite zeigt Lauf %1, der zu %2 gehört. Öffnen Sie %3 erneut, um ihn wegzulegen.</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Previewer</name>
    <message>
        <source>Reading…</source>
        <translation>Wird gelesen…</translation>
    </message>
    <message>
        <source>Choose a model too: its tokenizer reads the data.</source>
        <translation>Wählen Sie auch ein Modell: Sein Tokenizer liest die Daten.</translation>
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
        <source>Search for a policy</source>
        <translation>Richtlinie suchen</translation>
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
    <message>
        <source>Download %1</source>
        <translation>%1 laden</translation>
    </message>
    <message>
        <source>The search measures on your data. Choose a file on the Data page.</source>
        <translation>Die Suche misst auf Ihren Daten. Wählen Sie unter Daten eine Datei.</translation>
    </message>
    <message>
        <source>The check measures on your data. Choose a file on the Data page.</source>
        <translation>Die Prüfung misst auf Ihren Daten. Wählen Sie unter Daten eine Datei.</translation>
    </message>
</context>
</TS>
