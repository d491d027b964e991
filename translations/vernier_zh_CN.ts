<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<!-- Machine-translated by a language model. No native speaker has reviewed it. -->
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>Aspect</name>
    <message>
        <source>Parameters</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Activations</source>
        <translation>激活值</translation>
    </message>
    <message>
        <source>Activation gradients</source>
        <translation>激活值梯度</translation>
    </message>
    <message>
        <source>Gradients</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>Optimizer state</source>
        <translation>优化器状态</translation>
    </message>
    <message>
        <source>Matmul input</source>
        <translation>矩阵乘输入</translation>
    </message>
    <message>
        <source>Accumulation</source>
        <translation>累加</translation>
    </message>
</context>
<context>
    <name>BoxLooks</name>
    <message>
        <source>%1, again</source>
        <translation>%1（重算）</translation>
    </message>
    <message>
        <source>A box has the colour of its result&apos;s type.</source>
        <translation>方框的颜色表示其结果的类型。</translation>
    </message>
    <message>
        <source>No step is probed yet. Train the model, or open a run.</source>
        <translation>尚无已检查的步。请训练模型或打开一次运行。</translation>
    </message>
    <message>
        <source>sound</source>
        <translation>正常</translation>
    </message>
    <message>
        <source>loses</source>
        <translation>有损</translation>
    </message>
    <message>
        <source>broken</source>
        <translation>损坏</translation>
    </message>
    <message>
        <source>The stronger the colour, the more bytes a box writes, over all of its layers.</source>
        <translation>颜色越深，方框在其所有层中写入的字节越多。</translation>
    </message>
    <message>
        <source>The stronger the colour, the longer a box takes, over all of its layers.</source>
        <translation>颜色越深，方框在其所有层中耗时越长。</translation>
    </message>
    <message>
        <source>The stronger the colour, the larger a box&apos;s share of this phase&apos;s time. Profile, in the Roofline panel, measures it.</source>
        <translation>颜色越深，方框在此阶段中所占时间越多。可在屋顶线面板中剖析以实测。</translation>
    </message>
    <message>
        <source>The worst tensor of each box at step %1. It loses if over 1% of it underflows or over 10% of its updates are lost, and is broken if any of it overflows or is not finite.</source>
        <translation>每个方框在第 %1 步中状况最差的张量。超过 1% 的值下溢或超过 10% 的更新丢失即为“有损”；出现上溢或非有限值即为“损坏”。</translation>
    </message>
    <message>
        <source>Products are blue, attention is orange, norms are green, embeddings and the loss are pink. ● marks a weight that is trained, and ○ one that is frozen.</source>
        <translation>矩阵乘为蓝色，注意力为橙色，归一化为绿色，嵌入和损失为粉色。● 表示参与训练的权重，○ 表示冻结的权重。</translation>
    </message>
</context>
<context>
    <name>Detached</name>
    <message>
        <source>A GPU that is only planned for cannot run anything. Clear Plan for GPU.</source>
        <translation>仅用于规划的显卡无法运行任何任务。请清空“按显卡规划”。</translation>
    </message>
    <message>
        <source>The program vernier is neither beside the workbench nor on the PATH.</source>
        <translation>在工作台旁边和 PATH 中都找不到程序 vernier。</translation>
    </message>
    <message>
        <source>It runs as process %1, and its output goes to %2</source>
        <translation>它作为进程 %1 运行，输出写入 %2</translation>
    </message>
</context>
<context>
    <name>Engine</name>
    <message>
        <source>expected a number, found &apos;%1&apos;</source>
        <translation>应为数字，实为 &apos;%1&apos;</translation>
    </message>
    <message>
        <source>expected a whole number, found &apos;%1&apos;</source>
        <translation>应为整数，实为 &apos;%1&apos;</translation>
    </message>
    <message>
        <source>expected a size like 900MiB or 2GiB, found &apos;%1&apos;</source>
        <translation>应为 900MiB 或 2GiB 这样的大小，实为 &apos;%1&apos;</translation>
    </message>
    <message>
        <source>expected at least %1, found %2</source>
        <translation>应至少为 %1，实为 %2</translation>
    </message>
    <message>
        <source>expected at most %1, found %2</source>
        <translation>应至多为 %1，实为 %2</translation>
    </message>
    <message>
        <source>expected less than %1, found %2</source>
        <translation>应小于 %1，实为 %2</translation>
    </message>
    <message>
        <source>%1 applies only with %2</source>
        <translation>%1 仅在使用 %2 时有效</translation>
    </message>
    <message>
        <source>--user and --assistant go together, like --user &apos;{question}&apos; --assistant &apos;{answer}&apos;</source>
        <translation>--user 和 --assistant 须同时给出，例如 --user &apos;{question}&apos; --assistant &apos;{answer}&apos;</translation>
    </message>
    <message>
        <source>--eval-every needs validation rows; set --val-fraction above 0</source>
        <translation>--eval-every 需要验证行；请将 --val-fraction 设为大于 0</translation>
    </message>
    <message>
        <source>--patience counts evaluations, and so needs --val-fraction and --eval-every above 0</source>
        <translation>--patience 按评估次数计，因此 --val-fraction 和 --eval-every 须大于 0</translation>
    </message>
    <message>
        <source>--user or --assistant names {%1}, but the columns are %2</source>
        <translation>--user 或 --assistant 引用了 {%1}，但现有的列为 %2</translation>
    </message>
    <message>
        <source>--columns names &apos;%1&apos;, but the columns are %2</source>
        <translation>--columns 引用了 &apos;%1&apos;，但现有的列为 %2</translation>
    </message>
    <message>
        <source>training has raised the validation loss. The likeliest cause is a learning rate, --lr %1, or a number of epochs, %2, that is too high for this data</source>
        <translation>训练使验证损失上升。最可能的原因是学习率（--lr %1）或轮数（%2）对这些数据而言过高</translation>
    </message>
    <message>
        <source>this exists, and an export replaces nothing; choose another --to</source>
        <translation>它已存在，而导出不会覆盖任何内容；请更改 --to</translation>
    </message>
    <message>
        <source>Rows that repeat another, and so count more</source>
        <translation>与其他行重复、因而权重更大的行</translation>
    </message>
    <message>
        <source>Rows that give another answer to the same prompt</source>
        <translation>对同一提示给出不同回答的行</translation>
    </message>
    <message>
        <source>Validation rows whose prompt is trained on, which flatters their scores</source>
        <translation>提示也被用于训练、因而得分偏高的验证行</translation>
    </message>
    <message>
        <source>The first is row %1, with training row %2.</source>
        <translation>第一处是第 %1 行与训练数据第 %2 行。</translation>
    </message>
    <message>
        <source>The first is row %1, with row %2.</source>
        <translation>第一处是第 %1 行与第 %2 行。</translation>
    </message>
    <message>
        <source>The answers are lopsided, so the rare ones may not be learned: &apos;%1&apos; has %2 rows, and &apos;%3&apos; %4.</source>
        <translation>回答分布不均，少见的可能学不会：&apos;%1&apos; 有 %2 行，&apos;%3&apos; 有 %4 行。</translation>
    </message>
    <message>
        <source>The values of &apos;%1&apos; are lopsided, so the rare ones may not be learned: &apos;%2&apos; has %3 rows, and &apos;%4&apos; %5.</source>
        <translation>&apos;%1&apos; 的取值分布不均，少见的可能学不会：&apos;%2&apos; 有 %3 行，&apos;%4&apos; 有 %5 行。</translation>
    </message>
    <message>
        <source>Only the first %1 rows were compared.</source>
        <translation>只比较了前 %1 行。</translation>
    </message>
    <message>
        <source>The winner is --lr %1, where a run would have chosen %2. The search took %3 and %4 steps; the run has %5 (measured).</source>
        <translation>胜出的是 --lr %1，而运行本会选择 %2。搜索用了 %3 和 %4 步；运行共 %5 步。</translation>
    </message>
    <message>
        <source>%1 prompts were answered in %2 (measured).</source>
        <translation>回答了 %1 个提示，用时 %2。</translation>
    </message>
    <message>
        <source>%1 answers had not ended after %2 tokens; --max-new allows more.</source>
        <translation>%1 个回答在 %2 个词元后仍未结束；--max-new 可放宽。</translation>
    </message>
    <message>
        <source>On general text, the model diverges from its base by %1 nats a token (KL, over %2 tokens).</source>
        <translation>在通用文本上，模型与基座每词元相差 %1 奈特（KL，共 %2 个词元）。</translation>
    </message>
    <message>
        <source>Confusion of the answers, with a column for what the model said:</source>
        <translation>回答的混淆矩阵，各列为模型的回答：</translation>
    </message>
    <message>
        <source>Confusion of &apos;%1&apos;, with a column for what the model said:</source>
        <translation>&apos;%1&apos; 的混淆矩阵，各列为模型的回答：</translation>
    </message>
    <message>
        <source>Confusion of the answers</source>
        <translation>回答的混淆矩阵</translation>
    </message>
    <message>
        <source>Confusion of &apos;%1&apos;</source>
        <translation>&apos;%1&apos; 的混淆矩阵</translation>
    </message>
    <message>
        <source>Field &apos;%1&apos;</source>
        <translation>字段 &apos;%1&apos;</translation>
    </message>
    <message>
        <source>this message and a reply of %1 tokens exceed the context of %2; shorten it, raise --seq or lower --max-new</source>
        <translation>此消息加上 %1 个词元的回复超出了 %2 的上下文；请缩短消息、增大 --seq 或减小 --max-new</translation>
    </message>
    <message>
        <source>Scores</source>
        <translation>得分</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>评分</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>95% interval</source>
        <translation>95% 区间</translation>
    </message>
    <message>
        <source>Base</source>
        <translation>基座</translation>
    </message>
    <message>
        <source>Its interval</source>
        <translation>其区间</translation>
    </message>
    <message>
        <source>Exact match</source>
        <translation>完全匹配</translation>
    </message>
    <message>
        <source>Valid JSON</source>
        <translation>有效 JSON</translation>
    </message>
    <message>
        <source>Accuracy</source>
        <translation>准确率</translation>
    </message>
    <message>
        <source>Accuracy, by the mean token</source>
        <translation>准确率（按词元平均）</translation>
    </message>
    <message>
        <source>Expected</source>
        <translation>期望</translation>
    </message>
    <message>
        <source>(other)</source>
        <translation>（其他）</translation>
    </message>
    <message>
        <source>Round</source>
        <translation>轮次</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>学习率</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步数</translation>
    </message>
    <message>
        <source>Training loss, by quarters</source>
        <translation>训练损失（按四等分）</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>diverged</source>
        <translation>已发散</translation>
    </message>
    <message>
        <source>the run had finished; raise %1 to go further</source>
        <translation>运行已完成；如需继续，请增大 %1</translation>
    </message>
    <message>
        <source> (`vernier data` lists the bad records, and --skip-bad-rows leaves them out)</source>
        <translation>（“数据”页列出了有问题的记录，--skip-bad-rows 可将其略过）</translation>
    </message>
    <message>
        <source>--teacher is required: name the model to distill from</source>
        <translation>需要 --teacher：请指定用于蒸馏的模型</translation>
    </message>
    <message>
        <source>Both answers have grown less likely, the chosen ones too, so the model may be drifting to text that is like neither. Read some of its answers. If they have suffered, lower --lr, raise --beta, or take --objective orpo.</source>
        <translation>两种回答的概率都降低了，选中的回答也不例外，模型可能正在偏向与两者都不像的文本。请阅读它的一些回答。如果质量下降，请降低 --lr、提高 --beta，或改用 --objective orpo。</translation>
    </message>
</context>
<context>
    <name>Guide</name>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>Train</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>Evaluate</source>
        <translation>评估</translation>
    </message>
    <message>
        <source>Chat</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Graph</source>
        <translation>计算图</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>Numerics</source>
        <translation>数值</translation>
    </message>
    <message>
        <source>Roofline</source>
        <translation>屋顶线</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>比较</translation>
    </message>
    <message>
        <source>Parity</source>
        <translation>一致性</translation>
    </message>
    <message>
        <source>Choose a model</source>
        <translation>选择模型</translation>
    </message>
    <message>
        <source>Try it as it is</source>
        <translation>先试试原模型</translation>
    </message>
    <message>
        <source>Try the result</source>
        <translation>试试结果</translation>
    </message>
    <message>
        <source>After training</source>
        <translation>训练之后</translation>
    </message>
    <message>
        <source>Choose a format</source>
        <translation>选择格式</translation>
    </message>
    <message>
        <source>Choose a file</source>
        <translation>选择文件</translation>
    </message>
    <message>
        <source>Needs mending</source>
        <translation>需要修正</translation>
    </message>
    <message>
        <source>Step %L1 of %L2</source>
        <translation>第 %L1 步，共 %L2 步</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>Diverged</source>
        <translation>已发散</translation>
    </message>
    <message>
        <source>Stopped at %L1 of %L2</source>
        <translation>停在 %L1 / %L2</translation>
    </message>
    <message>
        <source>Finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>Does not fit</source>
        <translation>内存不足</translation>
    </message>
    <message>
        <source>Ready to start</source>
        <translation>可以开始</translation>
    </message>
    <message>
        <source>After model and data</source>
        <translation>先选模型和数据</translation>
    </message>
    <message>
        <source>Score the run</source>
        <translation>为运行评分</translation>
    </message>
    <message>
        <source>%L1 of %L2 right</source>
        <translation>答对 %L1 / %L2</translation>
    </message>
    <message>
        <source>Stop and save</source>
        <translation>停止并保存</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>See why it diverged</source>
        <translation>查看发散原因</translation>
    </message>
    <message>
        <source>Choose data…</source>
        <translation>选择数据…</translation>
    </message>
    <message>
        <source>Mend the data</source>
        <translation>修正数据</translation>
    </message>
    <message>
        <source>Mend the options</source>
        <translation>修正选项</translation>
    </message>
    <message>
        <source>Make it fit</source>
        <translation>让它装得下</translation>
    </message>
    <message>
        <source>Set up training</source>
        <translation>设置训练</translation>
    </message>
    <message>
        <source>Start training</source>
        <translation>开始训练</translation>
    </message>
    <message>
        <source>Chat with it</source>
        <translation>与它对话</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Evaluate the run</source>
        <translation>评估此运行</translation>
    </message>
    <message>
        <source>Apply the fix</source>
        <translation>应用修复</translation>
    </message>
    <message>
        <source>the fix</source>
        <translation>修复</translation>
    </message>
    <message>
        <source>Run of %1</source>
        <translation>%1 的运行</translation>
    </message>
    <message>
        <source>Use these columns</source>
        <translation>使用这些列</translation>
    </message>
    <message>
        <source>Has no tokenizer</source>
        <translation>没有分词器</translation>
    </message>
    <message>
        <source>Allow %1</source>
        <translation>允许 %1</translation>
    </message>
</context>
<context>
    <name>Inspection</name>
    <message>
        <source>The training plan does not store this tensor. A fused kernel keeps such values to itself, so they take no memory.</source>
        <translation>训练计划不存储此张量。融合内核只在内部使用这类值，因此它们不占内存。</translation>
    </message>
    <message>
        <source>In the module</source>
        <translation>所在模块</translation>
    </message>
    <message>
        <source>Type: %1</source>
        <translation>类型：%1</translation>
    </message>
    <message>
        <source>Its class in the policy: %1.</source>
        <translation>它在策略中的类别：%1。</translation>
    </message>
    <message>
        <source>No policy changes an integer.</source>
        <translation>策略不会改变整数。</translation>
    </message>
    <message>
        <source>In the arena %1, at offset %2. That is %3 of the arena.</source>
        <translation>位于“%1”内存区，偏移量 %2，占该内存区的 %3。</translation>
    </message>
    <message>
        <source>It has this place for the whole run.</source>
        <translation>它在整个运行期间占用此位置。</translation>
    </message>
    <message>
        <source>The place is taken from %1 until its last use in %2.</source>
        <translation>此位置从%1起被占用，直到%2最后一次使用。</translation>
    </message>
    <message>
        <source>So it adds to the peak.</source>
        <translation>因此它计入峰值。</translation>
    </message>
    <message>
        <source>So it is not live at the peak.</source>
        <translation>因此它在峰值时并不存活。</translation>
    </message>
    <message>
        <source>It is computed a second time, so that the first need not be kept.</source>
        <translation>它被再次计算，因此无需保留第一次的结果。</translation>
    </message>
    <message>
        <source>It shares the place of</source>
        <translation>与其共用位置的张量</translation>
    </message>
    <message>
        <source>It is written by %1, which moves %2.</source>
        <translation>它由%1写入，该步搬运 %2。</translation>
    </message>
    <message>
        <source>It is first read by %1, which moves %2.</source>
        <translation>它首先由%1读取，该步搬运 %2。</translation>
    </message>
    <message>
        <source>It multiplies in %1.</source>
        <translation>乘法以 %1 进行。</translation>
    </message>
    <message>
        <source>unconstrained</source>
        <translation>未约束</translation>
    </message>
    <message>
        <source>compute</source>
        <translation>计算</translation>
    </message>
    <message>
        <source>launch</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Kernel %1: %2</source>
        <translation>内核 %1：%2</translation>
    </message>
    <message>
        <source>In %1, its largest finite magnitude was %2. %3 of it underflowed, %4 overflowed and %5 was not finite.</source>
        <translation>以 %1 存储时，其最大有限绝对值为 %2。其中 %3 下溢，%4 上溢，%5 为非有限值。</translation>
    </message>
    <message>
        <source>Made from</source>
        <translation>来源</translation>
    </message>
    <message>
        <source>Goes into</source>
        <translation>去向</translation>
    </message>
    <message>
        <source>%1 in %2.</source>
        <translation>%1，类型 %2。</translation>
    </message>
    <message>
        <source>Types</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>%1: %2</source>
        <translation>%1：%2</translation>
    </message>
    <message>
        <source>and %1 more</source>
        <translation>还有 %1 个</translation>
    </message>
    <message>
        <source>step %1 (%2, %3)</source>
        <translation>第 %1 步（%2，%3）</translation>
    </message>
    <message>
        <source>Place: ≈ %1</source>
        <translation>位置：≈ %1</translation>
    </message>
    <message>
        <source>Cost: ≈ %1</source>
        <translation>开销：≈ %1</translation>
    </message>
    <message>
        <source>It multiplies in %1 △.</source>
        <translation>它以 %1 做乘法 △。</translation>
    </message>
    <message>
        <source>Its roof is %1, and ≈ %2 of its time is above that.</source>
        <translation>它的上限是 %1，≈ %2 的时间超出该上限。</translation>
    </message>
    <message>
        <source>That takes %1.</source>
        <translation>耗时 %1。</translation>
    </message>
    <message>
        <source>That is ≈ %1 of a step&apos;s time. Profile, in the Roofline panel, measures it.</source>
        <translation>这约占一步时间的 ≈ %1。可在屋顶线面板中剖析以实测。</translation>
    </message>
    <message>
        <source>At step %1 of the run</source>
        <translation>运行的第 %1 步</translation>
    </message>
    <message>
        <source>≈ Memory at the peak</source>
        <translation>≈ 峰值时的内存</translation>
    </message>
</context>
<context>
    <name>Notice</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭</translation>
    </message>
</context>
<context>
    <name>OptionField</name>
    <message>
        <source>default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>%1 (chosen)</source>
        <translation>%1（自动选择）</translation>
    </message>
    <message>
        <source>a file, a folder or a data set</source>
        <translation>文件、文件夹或数据集</translation>
    </message>
    <message>
        <source>the next free one in runs/</source>
        <translation>runs/ 中下一个空闲的</translation>
    </message>
    <message>
        <source>nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>none</source>
        <translation>无</translation>
    </message>
    <message>
        <source>like h100</source>
        <translation>例如 h100</translation>
    </message>
    <message>
        <source>none: train all</source>
        <translation>无：训练全部</translation>
    </message>
    <message>
        <source>all linear layers</source>
        <translation>所有线性层</translation>
    </message>
    <message>
        <source>NAME=VALUE, or a JSON object</source>
        <translation>名称=值，或 JSON 对象</translation>
    </message>
    <message>
        <source>Imitate the answers</source>
        <translation>模仿回答</translation>
    </message>
    <message>
        <source>Distill a teacher</source>
        <translation>蒸馏教师模型</translation>
    </message>
    <message>
        <source>a larger model</source>
        <translation>更大的模型</translation>
    </message>
    <message>
        <source>DPO: prefer the chosen</source>
        <translation>DPO：偏好选中的回答</translation>
    </message>
    <message>
        <source>ORPO: imitate and prefer</source>
        <translation>ORPO：模仿并偏好</translation>
    </message>
    <message>
        <source>KTO: thumbs up and down</source>
        <translation>KTO：赞和踩</translation>
    </message>
</context>
<context>
    <name>Problem</name>
    <message>
        <source>Turn on “%1”</source>
        <translation>开启“%1”</translation>
    </message>
    <message>
        <source>Show the data</source>
        <translation>查看数据</translation>
    </message>
    <message>
        <source>Use the default</source>
        <translation>使用默认值</translation>
    </message>
    <message>
        <source>Say which column is the question, and which the answer.</source>
        <translation>请指明哪一列是问题，哪一列是回答。</translation>
    </message>
    <message>
        <source>Use %1</source>
        <translation>使用 %1</translation>
    </message>
</context>
<context>
    <name>Sheet</name>
    <message>
        <source>&lt;p&gt;These are the first %1 of %2 rows.&lt;/p&gt;</source>
        <translation>&lt;p&gt;以下是 %2 行中的前 %1 行。&lt;/p&gt;</translation>
    </message>
</context>
<context>
    <name>Tasks</name>
    <message numerus="yes">
        <source>%1: %n step(s), and a saved model.</source>
        <translation>
            <numerusform>%1：%n 步，已保存模型。</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%1: %n step(s), and no saved model.</source>
        <translation>
            <numerusform>%1：%n 步，未保存模型。</numerusform>
        </translation>
    </message>
    <message>
        <source>It diverged; the Numerics panel says why.</source>
        <translation>它已发散；原因见“数值”面板。</translation>
    </message>
    <message numerus="yes">
        <source>Stopped after %n step(s).</source>
        <translation>
            <numerusform>已在 %n 步后停止。</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Finished %n step(s).</source>
        <translation>
            <numerusform>已完成 %n 步。</numerusform>
        </translation>
    </message>
    <message>
        <source>The adapter is in %1</source>
        <translation>适配器位于 %1</translation>
    </message>
    <message>
        <source>The model is in %1</source>
        <translation>模型位于 %1</translation>
    </message>
    <message>
        <source>Exported to %1</source>
        <translation>已导出到 %1</translation>
    </message>
    <message>
        <source>The weights of step %1 are kept, since the validation loss rose after it.</source>
        <translation>保留第 %1 步的权重，因为此后验证损失上升了。</translation>
    </message>
    <message>
        <source>It ended early, since the validation loss had stopped falling.</source>
        <translation>验证损失不再下降，因此提前结束。</translation>
    </message>
    <message>
        <source>Prompts that were scored: %1.</source>
        <translation>已评分的提示：%1。</translation>
    </message>
    <message>
        <source>The learning rate is now %1.</source>
        <translation>学习率现为 %1。</translation>
    </message>
    <message>
        <source>Its weights are here now.</source>
        <translation>权重已下载。</translation>
    </message>
    <message>
        <source>The validation loss went from %1 to %2.</source>
        <translation>验证损失从 %1 变为 %2。</translation>
    </message>
    <message>
        <source>A step takes %1 s. All %2 steps would take ≈ %3.</source>
        <translation>一步用时 %1 秒。全部 %2 步需要 ≈ %3。</translation>
    </message>
    <message>
        <source>Loaded again, its logits differ by %1 of their norm.</source>
        <translation>重新加载后，logits 相差其范数的 %1。</translation>
    </message>
    <message>
        <source>the search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>The winner is applied. Its error is %1 on the search&apos;s rows and %2 on unseen ones. Click a point to apply another.</source>
        <translation>已应用最优策略。它在搜索所用行上的误差为 %1，在未见过的行上为 %2。点击某个点可应用其他策略。</translation>
    </message>
    <message>
        <source>Every layer agrees, on %1 tokens.</source>
        <translation>在 %1 个词元上，每一层都一致。</translation>
    </message>
    <message>
        <source>%1 is the first layer to depart, by %2 where %3 is allowed.</source>
        <translation>%1 是第一个出现偏差的层，偏差为 %2，允许值为 %3。</translation>
    </message>
    <message>
        <source>The demo&apos;s model is right on %1% of %2 test images.</source>
        <translation>演示模型在 %2 张测试图像上的正确率为 %1%。</translation>
    </message>
    <message>
        <source>The demo&apos;s model answers %1% of %2 held-out questions exactly.</source>
        <translation>演示模型在 %2 道留出题中完全答对 %1%。</translation>
    </message>
</context>
<context>
    <name>Words</name>
    <message>
        <source>forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>optimizer</source>
        <translation>优化器</translation>
    </message>
    <message>
        <source>Weights</source>
        <translation>权重</translation>
    </message>
    <message>
        <source>Gradients</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>优化器</translation>
    </message>
    <message>
        <source>Activations</source>
        <translation>激活值</translation>
    </message>
    <message>
        <source>KV cache</source>
        <translation>KV 缓存</translation>
    </message>
    <message>
        <source>Calibrating</source>
        <translation>正在校准</translation>
    </message>
    <message>
        <source>Checking the cache</source>
        <translation>正在检查缓存</translation>
    </message>
    <message>
        <source>Comparing layers</source>
        <translation>正在比较各层</translation>
    </message>
    <message>
        <source>Comparing weights</source>
        <translation>正在比较权重</translation>
    </message>
    <message>
        <source>Counting</source>
        <translation>正在计数</translation>
    </message>
    <message>
        <source>Evaluating</source>
        <translation>正在评估</translation>
    </message>
    <message>
        <source>Drawing weights</source>
        <translation>正在随机生成权重</translation>
    </message>
    <message>
        <source>Loading weights</source>
        <translation>正在加载权重</translation>
    </message>
    <message>
        <source>Timing steps</source>
        <translation>正在为训练步计时</translation>
    </message>
    <message>
        <source>Profiling</source>
        <translation>正在剖析</translation>
    </message>
    <message>
        <source>Reading</source>
        <translation>正在读取</translation>
    </message>
    <message>
        <source>Reading the prompt</source>
        <translation>正在读取提示词</translation>
    </message>
    <message>
        <source>Timing layouts</source>
        <translation>正在为布局计时</translation>
    </message>
    <message>
        <source>Timing products</source>
        <translation>正在为矩阵乘计时</translation>
    </message>
    <message>
        <source>Tokenizing</source>
        <translation>正在分词</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>Tuning kernels</source>
        <translation>正在调优内核</translation>
    </message>
    <message>
        <source>Searching for a policy</source>
        <translation>正在搜索策略</translation>
    </message>
    <message>
        <source>Downloading %1</source>
        <translation>正在下载 %1</translation>
    </message>
    <message>
        <source>%1: %2 of %3</source>
        <translation>%1：%2 / %3</translation>
    </message>
    <message>
        <source>%1: %2 of %3 steps</source>
        <translation>%1：%2 / %3 步</translation>
    </message>
    <message>
        <source>%1: %2 of %3 rows</source>
        <translation>%1：%2 / %3 行</translation>
    </message>
    <message>
        <source>%1: %2 of %3 cases</source>
        <translation>%1：%2 / %3 项</translation>
    </message>
    <message>
        <source>It is pinned.</source>
        <translation>它已被固定。</translation>
    </message>
    <message>
        <source>The last rule that matches is %1.</source>
        <translation>最后一条匹配的规则是 %1。</translation>
    </message>
    <message>
        <source>No policy can change it: %1.</source>
        <translation>任何策略都无法改变它：%1。</translation>
    </message>
    <message>
        <source>No rule matches, so it has the policy&apos;s default.</source>
        <translation>没有匹配的规则，因此使用策略的默认值。</translation>
    </message>
    <message>
        <source>No rule matches: %1.</source>
        <translation>没有匹配的规则：%1。</translation>
    </message>
    <message>
        <source>To fit, it takes the loss in chunks of at most %1 tokens.</source>
        <translation>为了装下，它分块计算损失，每块最多 %1 个词元。</translation>
    </message>
    <message>
        <source>Checking weights</source>
        <translation>正在检查权重</translation>
    </message>
    <message>
        <source>Loading a checkpoint</source>
        <translation>正在加载检查点</translation>
    </message>
    <message>
        <source>Saving the adapter</source>
        <translation>正在保存适配器</translation>
    </message>
    <message>
        <source>Saving a checkpoint</source>
        <translation>正在保存检查点</translation>
    </message>
    <message>
        <source>Saving the model</source>
        <translation>正在保存模型</translation>
    </message>
    <message>
        <source>%1 × %2 tokens</source>
        <translation>%1 × %2 个词元</translation>
    </message>
    <message numerus="yes">
        <source>%n example(s)</source>
        <translation>
            <numerusform>%n 个样本</numerusform>
        </translation>
    </message>
    <message>
        <source>To fit, it takes micro-batches of at most %1 tokens.</source>
        <translation>为了装得下，每个微批次最多 %1 个词元。</translation>
    </message>
    <message>
        <source>To fit, it takes its rows %1 at a time, in %2 micro-batches a step.</source>
        <translation>为了装得下，每次处理 %1 行，每步 %2 个微批次。</translation>
    </message>
    <message>
        <source>about %1 × %2 tokens</source>
        <translation>约 %1 × %2 个词元</translation>
    </message>
    <message>
        <source>Racing learning rates</source>
        <translation>正在比较学习率</translation>
    </message>
    <message>
        <source>Weighing inputs</source>
        <translation>正在衡量输入</translation>
    </message>
    <message>
        <source>%1 tokens/s</source>
        <translation>%1 词元/秒</translation>
    </message>
    <message>
        <source>%1 targets/s</source>
        <translation>%1 个目标/秒</translation>
    </message>
    <message>
        <source>≈ %1 left</source>
        <translation>还剩 ≈ %1</translation>
    </message>
    <message>
        <source>To fit, it recomputes activations, for ≈ %1 more time.</source>
        <translation>为了装得下，它会重算激活值，多用 ≈ %1 的时间。</translation>
    </message>
    <message>
        <source>Answering</source>
        <translation>正在回答</translation>
    </message>
    <message>
        <source>The base is answering</source>
        <translation>基座正在回答</translation>
    </message>
</context>
<context>
    <name>vernier::views::ArenasPlot</name>
    <message>
        <source>Arenas</source>
        <translation>内存区</translation>
    </message>
    <message>
        <source>%1 at offset %2, from step %3 to %4</source>
        <translation>%1，偏移量 %2，从第 %3 步到第 %4 步</translation>
    </message>
    <message numerus="yes">
        <source>Reused in place by %n more tensor(s), the last being %1</source>
        <translation>
            <numerusform>另有 %n 个张量原地复用，最后一个是 %1</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>vernier::views::BadRowTable</name>
    <message>
        <source>Line</source>
        <translation>行号</translation>
    </message>
    <message>
        <source>Cause</source>
        <translation>原因</translation>
    </message>
    <message>
        <source>Record</source>
        <translation>记录</translation>
    </message>
</context>
<context>
    <name>vernier::views::BandwidthPlot</name>
    <message>
        <source>working set</source>
        <translation>工作集</translation>
    </message>
    <message>
        <source>Bandwidth against working set</source>
        <translation>带宽与工作集的关系</translation>
    </message>
    <message>
        <source>fitted levels</source>
        <translation>拟合的层级</translation>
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
        <translation>内存与预算的对比</translation>
    </message>
    <message>
        <source>budget: %1</source>
        <translation>预算：%1</translation>
    </message>
    <message>
        <source>available: %1</source>
        <translation>可用：%1</translation>
    </message>
    <message>
        <source>the run: %1</source>
        <translation>此运行：%1</translation>
    </message>
</context>
<context>
    <name>vernier::views::ChatPage</name>
    <message>
        <source>Beside the base</source>
        <translation>与基座并排</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Type a message. Enter sends it, and Shift+Enter begins a new line.</source>
        <translation>输入消息。Enter 发送，Shift+Enter 换行。</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>停止(&amp;T)</translation>
    </message>
    <message>
        <source>Kind of prompt</source>
        <translation>提示的类型</translation>
    </message>
    <message>
        <source>A conversation</source>
        <translation>多轮对话</translation>
    </message>
    <message>
        <source>Text to continue</source>
        <translation>续写文本</translation>
    </message>
    <message>
        <source>Token ids, like 1,2,3</source>
        <translation>词元 ID，例如 1,2,3</translation>
    </message>
    <message>
        <source>Sampling</source>
        <translation>采样</translation>
    </message>
    <message>
        <source>New chat</source>
        <translation>新对话</translation>
    </message>
    <message>
        <source>default</source>
        <translation>默认</translation>
    </message>
    <message>
        <source>Chat with the result</source>
        <translation>与训练结果对话</translation>
    </message>
    <message>
        <source>Choose a model first</source>
        <translation>请先选择模型</translation>
    </message>
    <message>
        <source>Chat with %1</source>
        <translation>与 %1 对话</translation>
    </message>
    <message>
        <source>A job has the machine now.</source>
        <translation>当前有任务正在占用本机。</translation>
    </message>
    <message>
        <source>This model writes no text.</source>
        <translation>此模型不生成文本。</translation>
    </message>
    <message>
        <source>As suits the model</source>
        <translation>随模型而定</translation>
    </message>
</context>
<context>
    <name>vernier::views::ComparePanel</name>
    <message>
        <source>Each run that you open or train is added here. Add another, or queue a sweep, to see their curves together and the options in which they differ.</source>
        <translation>你打开或训练的每次运行都会加入这里。再添加一次运行或排入一组扫描，即可同时查看它们的曲线和不同的选项。</translation>
    </message>
    <message>
        <source>The runs&apos; results and differences</source>
        <translation>各次运行的结果与差异</translation>
    </message>
    <message>
        <source>What the curves show</source>
        <translation>曲线显示的内容</translation>
    </message>
    <message>
        <source>&amp;Add a run…</source>
        <translation>添加运行(&amp;A)…</translation>
    </message>
    <message>
        <source>Choose a run&apos;s folder</source>
        <translation>选择运行的文件夹</translation>
    </message>
    <message>
        <source>&amp;Read again</source>
        <translation>重新读取(&amp;R)</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>&amp;Sweep…</source>
        <translation>扫描(&amp;S)…</translation>
    </message>
    <message>
        <source>finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>diverged</source>
        <translation>已发散</translation>
    </message>
    <message>
        <source>unfinished</source>
        <translation>未完成</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步数</translation>
    </message>
    <message>
        <source>Last loss</source>
        <translation>最后的损失</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>Tokens/s</source>
        <translation>词元/秒</translation>
    </message>
    <message>
        <source>Peak memory</source>
        <translation>内存峰值</translation>
    </message>
</context>
<context>
    <name>vernier::views::ComparePlot</name>
    <message>
        <source>The runs&apos; curves</source>
        <translation>各次运行的曲线</translation>
    </message>
    <message>
        <source>Training loss</source>
        <translation>训练损失</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>Gradient norm</source>
        <translation>梯度范数</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>学习率</translation>
    </message>
    <message>
        <source>Speed</source>
        <translation>速度</translation>
    </message>
    <message>
        <source>learning rate</source>
        <translation>学习率</translation>
    </message>
    <message>
        <source>norm</source>
        <translation>范数</translation>
    </message>
    <message>
        <source>tokens/s</source>
        <translation>词元/秒</translation>
    </message>
    <message>
        <source>loss</source>
        <translation>损失</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataColumns</name>
    <message>
        <source>Columns</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Token ids</source>
        <translation>词元 ID</translation>
    </message>
    <message>
        <source>Messages</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>ShareGPT conversation</source>
        <translation>ShareGPT 对话</translation>
    </message>
    <message>
        <source>Instruction and output</source>
        <translation>指令与输出</translation>
    </message>
    <message>
        <source>Prompt and completion</source>
        <translation>提示词与补全</translation>
    </message>
    <message>
        <source>Text</source>
        <translation>文本</translation>
    </message>
    <message>
        <source>Kind of record</source>
        <translation>记录类型</translation>
    </message>
    <message>
        <source>Choose…</source>
        <translation>请选择…</translation>
    </message>
    <message>
        <source>The column for %1</source>
        <translation>%1 对应的列</translation>
    </message>
    <message>
        <source>(none)</source>
        <translation>（无）</translation>
    </message>
    <message>
        <source>Question and answer</source>
        <translation>问题与回答</translation>
    </message>
    <message>
        <source>Question</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Choose a column</source>
        <translation>选择一列</translation>
    </message>
    <message>
        <source>Detect</source>
        <translation>自动识别</translation>
    </message>
    <message>
        <source>Chosen and rejected</source>
        <translation>选中与拒绝</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataLengths</name>
    <message>
        <source>whole</source>
        <translation>完整</translation>
    </message>
    <message>
        <source>tokens in a record</source>
        <translation>每条记录的词元数</translation>
    </message>
    <message>
        <source>Histogram of the records&apos; lengths</source>
        <translation>记录长度的直方图</translation>
    </message>
    <message>
        <source>sequence length, %L1</source>
        <translation>序列长度，%L1</translation>
    </message>
    <message>
        <source>longer than a row</source>
        <translation>超过一行</translation>
    </message>
    <message>
        <source>records</source>
        <translation>记录数</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataPage</name>
    <message>
        <source>Bad records</source>
        <translation>有误的记录</translation>
    </message>
    <message>
        <source>Choose a file…</source>
        <translation>选择文件…</translation>
    </message>
    <message>
        <source>&amp;Read again</source>
        <translation>重新读取(&amp;R)</translation>
    </message>
    <message>
        <source>Drop a file here</source>
        <translation>将文件拖到此处</translation>
    </message>
    <message>
        <source>A table with a column of questions and one of answers, conversations, or plain text.</source>
        <translation>含问题列和回答列的表格、对话，或纯文本。</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行</translation>
    </message>
    <message>
        <source>The model learns to write what is blue and underlined. It only reads the rest.</source>
        <translation>模型学习写出带下划线的蓝色部分，其余部分只读取。</translation>
    </message>
    <message>
        <source>Read as %1. Tokens: %L2, of which %L3 are targets.</source>
        <translation>按 %1 读取。词元：%L2，其中 %L3 个是目标。</translation>
    </message>
    <message>
        <source>Rows are never padded. Packing would join them into %L1, for fewer steps.</source>
        <translation>各行不做填充。打包可将其合并为 %L1 行，从而减少步数。</translation>
    </message>
    <message>
        <source>Rows with no targets: %L1.</source>
        <translation>没有目标的行：%L1。</translation>
    </message>
    <message>
        <source>Replies whose reasoning the template keeps from being learned: %L1.</source>
        <translation>因模板而不学习其推理过程的回复：%L1。</translation>
    </message>
    <message>
        <source>Records that are too long: %L1, of which %L2 are left out. They lose %L3 targets; a sequence length of %L4 would keep all.</source>
        <translation>过长的记录：%L1，其中 %L2 条被略去。它们丢失 %L3 个目标；序列长度为 %L4 时可全部保留。</translation>
    </message>
    <message>
        <source>Which column is the question, and which the answer?</source>
        <translation>哪一列是问题，哪一列是回答？</translation>
    </message>
    <message>
        <source>The model cannot learn from this yet</source>
        <translation>模型还无法从这些数据学习</translation>
    </message>
    <message>
        <source>%L1 rows, ready to train on</source>
        <translation>%L1 行，可用于训练</translation>
    </message>
    <message>
        <source>%L1 rows, with something to look at</source>
        <translation>%L1 行，有需要留意之处</translation>
    </message>
    <message>
        <source>What should it learn from?</source>
        <translation>它该从什么学习？</translation>
    </message>
    <message>
        <source>Bad records: %L1 shown of %L2</source>
        <translation>有误的记录：显示 %L2 条中的 %L1 条</translation>
    </message>
    <message>
        <source>Rows: %L1 shown of %L2</source>
        <translation>行：显示 %L2 行中的 %L1 行</translation>
    </message>
    <message>
        <source>An answer is judged by what is blue and underlined.</source>
        <translation>回答按蓝色带下划线的部分评判。</translation>
    </message>
    <message>
        <source>Each row is a pair: the model learns to prefer the chosen answer to the rejected one.</source>
        <translation>每行是一对回答：模型学习偏好选中的回答而非被拒绝的回答。</translation>
    </message>
    <message>
        <source>Desirable answers: %L1. Undesirable ones: %L2.</source>
        <translation>理想的回答：%L1。不理想的：%L2。</translation>
    </message>
    <message>
        <source>Pairs that are left out, because their answers are the same: %L1.</source>
        <translation>因回答相同而略去的回答对：%L1。</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataRowTable</name>
    <message>
        <source>Row</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>词元</translation>
    </message>
    <message>
        <source>Targets</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>Truncated</source>
        <translation>已截断</translation>
    </message>
    <message>
        <source>Learned</source>
        <translation>学习内容</translation>
    </message>
</context>
<context>
    <name>vernier::views::DataTokens</name>
    <message>
        <source>The tokens of the selected row</source>
        <translation>所选行的词元</translation>
    </message>
    <message>
        <source>position %1, id %2</source>
        <translation>位置 %1，ID %2</translation>
    </message>
    <message>
        <source> … truncated tokens: %L1</source>
        <translation> … 被截断的词元：%L1</translation>
    </message>
    <message>
        <source>Chosen</source>
        <translation>选中</translation>
    </message>
    <message>
        <source>Rejected</source>
        <translation>拒绝</translation>
    </message>
</context>
<context>
    <name>vernier::views::DiagramLayouter</name>
    <message>
        <source>The drawing needs Graphviz&apos;s program dot, which was not found. Install the package graphviz, or choose Table above.</source>
        <translation>绘图需要 Graphviz 的 dot 程序，但未找到。请安装 graphviz 软件包，或在上方选择“表格”。</translation>
    </message>
    <message>
        <source>Graphviz could not lay this out. Fold some modules, or choose Table above.</source>
        <translation>Graphviz 无法完成布局。请折叠一些模块，或在上方选择“表格”。</translation>
    </message>
</context>
<context>
    <name>vernier::views::DrawingView</name>
    <message>
        <source>The drawing of the graph</source>
        <translation>计算图的图示</translation>
    </message>
    <message>
        <source>The arrow keys go from box to box, Enter folds or unfolds, and plus and minus zoom.</source>
        <translation>方向键在方框间移动，回车键折叠或展开，加号和减号缩放。</translation>
    </message>
</context>
<context>
    <name>vernier::views::EvaluatePage</name>
    <message>
        <source>Validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>Right answers</source>
        <translation>答对比例</translation>
    </message>
    <message>
        <source>Rows better, and worse</source>
        <translation>变好与变差的行</translation>
    </message>
    <message>
        <source>Change on general text (KL)</source>
        <translation>通用文本上的变化（KL）</translation>
    </message>
    <message>
        <source>Rows that changed</source>
        <translation>发生变化的行</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Row</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>变化</translation>
    </message>
    <message>
        <source>Prompt</source>
        <translation>提示词</translation>
    </message>
    <message>
        <source>Expected</source>
        <translation>期望</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>After</source>
        <translation>之后</translation>
    </message>
    <message>
        <source>Score</source>
        <translation>评分</translation>
    </message>
    <message>
        <source>It now answers %1 of unseen prompts exactly; before, %2</source>
        <translation>它现在能完全答对 %1 的未见提示；之前为 %2</translation>
    </message>
    <message>
        <source>It predicts unseen rows better than before</source>
        <translation>它对未见数据的预测比之前更好</translation>
    </message>
    <message>
        <source>It predicts unseen rows no better than before</source>
        <translation>它对未见数据的预测并不比之前好</translation>
    </message>
    <message>
        <source>This run held no rows out</source>
        <translation>此运行没有留出验证行</translation>
    </message>
    <message>
        <source>Train a model first</source>
        <translation>请先训练模型</translation>
    </message>
    <message>
        <source>%1 nats</source>
        <translation>%1 奈特</translation>
    </message>
    <message>
        <source>%L1 and %L2</source>
        <translation>%L1 与 %L2</translation>
    </message>
    <message>
        <source>worse</source>
        <translation>变差</translation>
    </message>
    <message>
        <source>better</source>
        <translation>变好</translation>
    </message>
    <message>
        <source>For multiple choice: A,B,C,D</source>
        <translation>选择题的列：A,B,C,D</translation>
    </message>
    <message>
        <source>The run is still training</source>
        <translation>运行仍在训练</translation>
    </message>
    <message>
        <source>Scoring asks the model the questions that it was not trained on, before and after the run.</source>
        <translation>评分会让训练前后的模型回答未参与训练的问题。</translation>
    </message>
</context>
<context>
    <name>vernier::views::ExportPage</name>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Drift of the weights</source>
        <translation>权重偏差</translation>
    </message>
    <message>
        <source>Share of the fine-tune kept</source>
        <translation>微调的保留比例</translation>
    </message>
    <message>
        <source>How far rounding moves them, as a share of their norm</source>
        <translation>舍入造成的偏移占其范数的比例</translation>
    </message>
    <message>
        <source>It is measured once the export has been loaded again</source>
        <translation>导出并重新加载后才会实测</translation>
    </message>
    <message>
        <source>To use it</source>
        <translation>使用方法</translation>
    </message>
    <message>
        <source>E&amp;xport</source>
        <translation>导出(&amp;X)</translation>
    </message>
    <message>
        <source>For Ollama</source>
        <translation>用于 Ollama</translation>
    </message>
    <message>
        <source>One GGUF file with its Modelfile. LM Studio and llama.cpp read it too.</source>
        <translation>一个 GGUF 文件及其 Modelfile。LM Studio 和 llama.cpp 也能读取。</translation>
    </message>
    <message>
        <source>For transformers</source>
        <translation>用于 transformers</translation>
    </message>
    <message>
        <source>A folder with the whole model, its tokenizer and its template.</source>
        <translation>包含完整模型、分词器和模板的文件夹。</translation>
    </message>
    <message>
        <source>Adapter</source>
        <translation>适配器</translation>
    </message>
    <message>
        <source>Only what LoRA has learned, for PEFT. It is small, and needs its base.</source>
        <translation>仅含 LoRA 学到的部分，用于 PEFT。体积小，需要配合基座。</translation>
    </message>
    <message>
        <source>GGUF, for llama.cpp and Ollama</source>
        <translation>GGUF，用于 llama.cpp 和 Ollama</translation>
    </message>
    <message>
        <source>Whole model, for transformers</source>
        <translation>完整模型，用于 transformers</translation>
    </message>
    <message>
        <source>Adapter, for PEFT</source>
        <translation>适配器，用于 PEFT</translation>
    </message>
    <message>
        <source>GGUF adapter</source>
        <translation>GGUF 适配器</translation>
    </message>
    <message>
        <source>Core ML package</source>
        <translation>Core ML 包</translation>
    </message>
    <message>
        <source>Browse…</source>
        <translation>浏览…</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>格式</translation>
    </message>
    <message>
        <source>From</source>
        <translation>来源</translation>
    </message>
    <message>
        <source>Name a new file</source>
        <translation>为新文件命名</translation>
    </message>
    <message>
        <source>Choose an empty folder</source>
        <translation>选择一个空文件夹</translation>
    </message>
    <message>
        <source>As in the Precision panel</source>
        <translation>与“精度”面板一致</translation>
    </message>
    <message>
        <source>The checkpoint of step %1</source>
        <translation>第 %1 步的检查点</translation>
    </message>
    <message>
        <source>Where will it run?</source>
        <translation>它将在哪里运行？</translation>
    </message>
    <message>
        <source>Train a model first</source>
        <translation>请先训练模型</translation>
    </message>
    <message>
        <source>The run is still training</source>
        <translation>运行仍在训练</translation>
    </message>
    <message>
        <source>The run&apos;s result</source>
        <translation>运行的结果</translation>
    </message>
</context>
<context>
    <name>vernier::views::Finder</name>
    <message>
        <source>Find a tensor or a module</source>
        <translation>查找张量或模块</translation>
    </message>
    <message>
        <source>Nothing in the plan has such a name.</source>
        <translation>计划中没有这样的名称。</translation>
    </message>
    <message>
        <source>Find a tensor</source>
        <translation>查找张量</translation>
    </message>
</context>
<context>
    <name>vernier::views::FindingsPage</name>
    <message>
        <source>Findings</source>
        <translation>结果</translation>
    </message>
</context>
<context>
    <name>vernier::views::FrontierPlot</name>
    <message>
        <source>predicted</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>measured</source>
        <translation>实测</translation>
    </message>
    <message>
        <source>arenas (MiB)</source>
        <translation>内存区（MiB）</translation>
    </message>
    <message>
        <source>error of the gradient</source>
        <translation>梯度误差</translation>
    </message>
    <message>
        <source>Memory against error</source>
        <translation>内存与误差的关系</translation>
    </message>
    <message>
        <source>size (MiB)</source>
        <translation>大小（MiB）</translation>
    </message>
    <message>
        <source>KL divergence</source>
        <translation>KL 散度</translation>
    </message>
    <message>
        <source>the winner</source>
        <translation>胜出者</translation>
    </message>
    <message>
        <source>this policy</source>
        <translation>当前策略</translation>
    </message>
</context>
<context>
    <name>vernier::views::GraphDrawer</name>
    <message>
        <source>Laying out %1 boxes…</source>
        <translation>正在布局 %1 个方框…</translation>
    </message>
</context>
<context>
    <name>vernier::views::GraphPanel</name>
    <message>
        <source>After fusion</source>
        <translation>融合后</translation>
    </message>
    <message>
        <source>Double-click to fold or unfold. Ctrl and the wheel zoom.</source>
        <translation>双击可折叠或展开。按住 Ctrl 滚动滚轮可缩放。</translation>
    </message>
    <message>
        <source>Show as</source>
        <translation>显示方式</translation>
    </message>
    <message>
        <source>Drawing</source>
        <translation>图示</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>表格</translation>
    </message>
    <message>
        <source>Phase</source>
        <translation>阶段</translation>
    </message>
    <message>
        <source>Forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>Backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>优化器</translation>
    </message>
    <message>
        <source>Colour</source>
        <translation>颜色</translation>
    </message>
    <message>
        <source>Colour by type</source>
        <translation>按类型着色</translation>
    </message>
    <message>
        <source>Colour by bytes</source>
        <translation>按字节数着色</translation>
    </message>
    <message>
        <source>Colour by time</source>
        <translation>按耗时着色</translation>
    </message>
    <message>
        <source>Colour by health</source>
        <translation>按数值状况着色</translation>
    </message>
    <message>
        <source>Off shows the ops as the model has them, before any are joined into one kernel</source>
        <translation>关闭后显示模型原有的算子，即合并为一个内核之前的样子</translation>
    </message>
    <message>
        <source>Stack like layers</source>
        <translation>堆叠相同的层</translation>
    </message>
    <message>
        <source>Unfold all</source>
        <translation>全部展开</translation>
    </message>
    <message>
        <source>Fold all</source>
        <translation>全部折叠</translation>
    </message>
    <message>
        <source>Zoom in</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>Zoom out</source>
        <translation>缩小</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>Export as SVG…</source>
        <translation>导出为 SVG…</translation>
    </message>
    <message>
        <source>Export the drawing</source>
        <translation>导出图示</translation>
    </message>
    <message>
        <source>Modules</source>
        <translation>模块</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>正在规划…</translation>
    </message>
    <message>
        <source>Open a model or a run, or start the demo, to see its graph.</source>
        <translation>打开模型或运行，或启动演示，即可查看其计算图。</translation>
    </message>
    <message>
        <source>More</source>
        <translation>更多</translation>
    </message>
    <message>
        <source>Colour by kind</source>
        <translation>按类别着色</translation>
    </message>
    <message>
        <source>%1 parameters, of which %2 are trained</source>
        <translation>%1 参数，其中 %2 参与训练</translation>
    </message>
    <message>
        <source>all</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>≈ %1 in this phase. Sizes and work are predicted. Green marks a parameter, and blue an op.</source>
        <translation>此阶段 ≈ %1。大小和计算量为预测值。绿色表示参数，蓝色表示算子。</translation>
    </message>
</context>
<context>
    <name>vernier::views::HistogramPlot</name>
    <message>
        <source>stored</source>
        <translation>已存储</translation>
    </message>
    <message>
        <source>lost in storing</source>
        <translation>存储时丢失</translation>
    </message>
    <message>
        <source>magnitude (log₂)</source>
        <translation>绝对值（log₂）</translation>
    </message>
    <message>
        <source>Histogram of exponents</source>
        <translation>指数的直方图</translation>
    </message>
    <message>
        <source>%1
underflows</source>
        <translation>%1
下溢</translation>
    </message>
    <message>
        <source>subnormal</source>
        <translation>非规格化</translation>
    </message>
    <message>
        <source>%1
overflows</source>
        <translation>%1
上溢</translation>
    </message>
    <message>
        <source>elements</source>
        <translation>元素数</translation>
    </message>
</context>
<context>
    <name>vernier::views::Inspector</name>
    <message>
        <source>Inspector</source>
        <translation>检查器</translation>
    </message>
</context>
<context>
    <name>vernier::views::LossPlot</name>
    <message>
        <source>Loss</source>
        <translation>损失</translation>
    </message>
    <message>
        <source>smoothed</source>
        <translation>平滑后</translation>
    </message>
    <message>
        <source>best checkpoint</source>
        <translation>最佳检查点</translation>
    </message>
    <message>
        <source>training loss</source>
        <translation>训练损失</translation>
    </message>
    <message>
        <source>validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>loss</source>
        <translation>损失</translation>
    </message>
</context>
<context>
    <name>vernier::views::MemoryPanel</name>
    <message>
        <source>The time cursor</source>
        <translation>时间游标</translation>
    </message>
    <message>
        <source>The step whose live tensors are listed. A click in an arena moves it too.</source>
        <translation>列出其存活张量的步骤。点击内存区也可移动游标。</translation>
    </message>
    <message>
        <source>To the &amp;peak</source>
        <translation>转到峰值(&amp;P)</translation>
    </message>
    <message>
        <source>parameter</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>gradient</source>
        <translation>梯度</translation>
    </message>
    <message>
        <source>optimizer state</source>
        <translation>优化器状态</translation>
    </message>
    <message>
        <source>forward tensor</source>
        <translation>前向张量</translation>
    </message>
    <message>
        <source>backward tensor</source>
        <translation>反向张量</translation>
    </message>
    <message>
        <source>workspace</source>
        <translation>工作区</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>重算</translation>
    </message>
    <message>
        <source>Step %1: %2 live, in %3, %4</source>
        <translation>第 %1 步：%2 存活，位于 %3，%4</translation>
    </message>
    <message>
        <source>One scale</source>
        <translation>统一比例</translation>
    </message>
    <message>
        <source>Off gives each arena the whole height</source>
        <translation>关闭后每个内存区各占满高度</translation>
    </message>
    <message>
        <source>Open a model to see its memory</source>
        <translation>打开模型以查看其内存</translation>
    </message>
    <message>
        <source>It fits: ≈ %1 of %2</source>
        <translation>装得下：≈ %1 / %2</translation>
    </message>
    <message>
        <source>It does not fit: ≈ %1 of %2</source>
        <translation>装不下：≈ %1 / %2</translation>
    </message>
    <message>
        <source>Its tensors take %1 of that, on the %2.</source>
        <translation>其中张量占 %1，位于 %2 上。</translation>
    </message>
    <message>
        <source>Its tensors take %1 of that, and the process the rest.</source>
        <translation>其中张量占 %1，其余为进程本身。</translation>
    </message>
    <message>
        <source>With every saving it would need %1, and no narrower type, LoRA or shorter sequence would do.</source>
        <translation>用尽所有节省手段仍需 %1，更窄的类型、LoRA 或更短的序列也不够。</translation>
    </message>
    <message>
        <source>Recomputing and smaller micro-batches alone would bring it to %1.</source>
        <translation>仅靠重算和更小的微批，可降到 %1。</translation>
    </message>
    <message>
        <source>The process that ran it took %1.</source>
        <translation>运行它的进程实际占用 %1。</translation>
    </message>
    <message>
        <source>Looking for other ways…</source>
        <translation>正在寻找其他办法…</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>正在规划…</translation>
    </message>
    <message>
        <source>This is with LoRA.</source>
        <translation>这是使用 LoRA 的情况。</translation>
    </message>
    <message>
        <source>This is with LoRA, on weights in %1.</source>
        <translation>这是在 %1 权重上使用 LoRA 的情况。</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModelCards</name>
    <message>
        <source>Models</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>%1 parameters</source>
        <translation>%1 参数</translation>
    </message>
    <message>
        <source>Fits here with LoRA</source>
        <translation>用 LoRA 可在本机训练</translation>
    </message>
    <message>
        <source>Fits here in fewer bits</source>
        <translation>降低位数后可在本机训练</translation>
    </message>
    <message>
        <source>Too large for this machine</source>
        <translation>对本机而言过大</translation>
    </message>
    <message>
        <source>To be downloaded from the hub</source>
        <translation>尚未下载</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModelPage</name>
    <message>
        <source>Download the weights now</source>
        <translation>立即下载权重</translation>
    </message>
    <message>
        <source>Otherwise the first run or chat downloads them</source>
        <translation>否则将在首次运行或对话时下载</translation>
    </message>
    <message>
        <source>Your runs</source>
        <translation>你的运行</translation>
    </message>
    <message>
        <source>Fine-tune a language model on this machine</source>
        <translation>在本机微调语言模型</translation>
    </message>
    <message>
        <source>Choose a model to start from, give it your examples, train, and export the result for Ollama or transformers.</source>
        <translation>选择一个起始模型，提供你的示例，训练，然后导出给 Ollama 或 transformers 使用。</translation>
    </message>
    <message>
        <source>Model, run or project</source>
        <translation>模型、运行或项目</translation>
    </message>
    <message>
        <source>A hub name like Qwen/Qwen3-0.6B, or the path of a model, a run or a project</source>
        <translation>Hub 名称（如 Qwen/Qwen3-0.6B），或模型、运行、项目的路径</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>A folder…</source>
        <translation>文件夹…</translation>
    </message>
    <message>
        <source>A GGUF file…</source>
        <translation>GGUF 文件…</translation>
    </message>
    <message>
        <source>A two-layer Llama learns to sort twelve digits, in a few seconds.</source>
        <translation>一个两层的 Llama 在几秒内学会给十二个数字排序。</translation>
    </message>
    <message>
        <source>An MLP tells two half circles apart, in a second.</source>
        <translation>一个 MLP 在一秒内学会区分两个半圆。</translation>
    </message>
    <message>
        <source>An encoder and a decoder learn to reverse twelve digits, in a few seconds.</source>
        <translation>编码器和解码器在几秒内学会倒序十二个数字。</translation>
    </message>
    <message>
        <source>LeNet-5 learns the clothes of Fashion-MNIST, in about a minute.</source>
        <translation>LeNet-5 在约一分钟内学会识别 Fashion-MNIST 的服装。</translation>
    </message>
    <message>
        <source>A small ResNet learns the same images, in a few minutes.</source>
        <translation>一个小型 ResNet 在几分钟内学会同样的图像。</translation>
    </message>
    <message>
        <source>A small MobileNet learns them too, in a few minutes.</source>
        <translation>一个小型 MobileNet 也在几分钟内学会它们。</translation>
    </message>
    <message>
        <source>Or watch a demo, which needs no download:</source>
        <translation>或观看无需下载的演示：</translation>
    </message>
    <message>
        <source>%1 is open: %2 with %3 parameters.</source>
        <translation>已打开 %1：%2，%3 个参数。</translation>
    </message>
    <message>
        <source>Open a model or a run</source>
        <translation>打开模型或运行</translation>
    </message>
    <message>
        <source>Open a file</source>
        <translation>打开文件</translation>
    </message>
    <message>
        <source>Models, projects and calibrations (*.gguf *.vernier *.json)</source>
        <translation>模型、项目和校准 (*.gguf *.vernier *.json)</translation>
    </message>
</context>
<context>
    <name>vernier::views::ModuleModel</name>
    <message numerus="yes">
        <source>%n like layer(s), summed here; the rows below are the first one&apos;s</source>
        <translation>
            <numerusform>%n 个相同的层，此处为总和；下面各行属于第一层</numerusform>
        </translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Shape</source>
        <translation>形状</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>数据类型</translation>
    </message>
    <message>
        <source>Parameters</source>
        <translation>参数</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>大小</translation>
    </message>
    <message>
        <source>Work</source>
        <translation>计算量</translation>
    </message>
    <message>
        <source>Details</source>
        <translation>详情</translation>
    </message>
</context>
<context>
    <name>vernier::views::NumericsModel</name>
    <message>
        <source>Tensor</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>Type</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Largest</source>
        <translation>最大值</translation>
    </message>
    <message>
        <source>Underflow</source>
        <translation>下溢</translation>
    </message>
    <message>
        <source>Overflow</source>
        <translation>上溢</translation>
    </message>
    <message>
        <source>Not finite</source>
        <translation>非有限值</translation>
    </message>
    <message>
        <source>Updates lost</source>
        <translation>丢失的更新</translation>
    </message>
</context>
<context>
    <name>vernier::views::NumericsPanel</name>
    <message>
        <source>the fix</source>
        <translation>修复</translation>
    </message>
    <message>
        <source>Tensors</source>
        <translation>张量</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>步</translation>
    </message>
    <message>
        <source>No step is probed</source>
        <translation>没有已检查的步</translation>
    </message>
    <message>
        <source>Filter by name</source>
        <translation>按名称筛选</translation>
    </message>
    <message>
        <source>Limits</source>
        <translation>范围</translation>
    </message>
    <message>
        <source>Its own limits</source>
        <translation>自身类型的范围</translation>
    </message>
    <message>
        <source>Limits of %1</source>
        <translation>%1 的范围</translation>
    </message>
    <message>
        <source>Train a model, or open a run. If it stops being finite, this names the first tensor and proposes a fix.</source>
        <translation>请训练模型或打开一次运行。一旦出现非有限值，这里会指出第一个出问题的张量并给出修复建议。</translation>
    </message>
    <message>
        <source>The run diverged at step %1.</source>
        <translation>运行在第 %1 步发散。</translation>
    </message>
    <message>
        <source>&amp;Apply the fix</source>
        <translation>应用修复(&amp;A)</translation>
    </message>
    <message>
        <source>Step %1</source>
        <translation>第 %1 步</translation>
    </message>
    <message>
        <source>At step %1, %2 of the updates to %3 were too small to change it. That is harmless where the learning rate or the gradient is near zero; otherwise, keep masters or round stochastically.</source>
        <translation>在第 %1 步，对 %3 的更新中有 %2 太小而未能改变它。学习率或梯度接近零时这无妨；否则请保留主权重或使用随机舍入。</translation>
    </message>
    <message>
        <source>%1 of %2 became zero when it was stored. A wider type or a larger loss scale would keep it.</source>
        <translation>%2 中有 %1 在存储时变为零。更宽的类型或更大的损失缩放可以保留它们。</translation>
    </message>
    <message>
        <source>%1 overflowed at step %2.</source>
        <translation>%1 在第 %2 步溢出。</translation>
    </message>
    <message>
        <source>Every tensor is sound</source>
        <translation>所有张量都正常</translation>
    </message>
    <message>
        <source>The run is finite, but rounding loses something</source>
        <translation>运行未发散，但舍入有所损失</translation>
    </message>
    <message>
        <source>None overflows, and none loses much to rounding.</source>
        <translation>没有张量溢出，也没有明显的舍入损失。</translation>
    </message>
    <message>
        <source>The fix is applied. Start the run again on the Train page.</source>
        <translation>已应用修复。请在“训练”页重新开始运行。</translation>
    </message>
</context>
<context>
    <name>vernier::views::OptionsDocument</name>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>Run folder</source>
        <translation>运行文件夹</translation>
    </message>
    <message>
        <source>Steps</source>
        <translation>步数</translation>
    </message>
    <message>
        <source>Epochs</source>
        <translation>轮数</translation>
    </message>
    <message>
        <source>Batch size</source>
        <translation>批大小</translation>
    </message>
    <message>
        <source>Sequence length</source>
        <translation>序列长度</translation>
    </message>
    <message>
        <source>Accumulation</source>
        <translation>累加</translation>
    </message>
    <message>
        <source>LoRA and freezing</source>
        <translation>LoRA 与冻结</translation>
    </message>
    <message>
        <source>LoRA rank</source>
        <translation>LoRA 秩</translation>
    </message>
    <message>
        <source>LoRA alpha</source>
        <translation>LoRA alpha</translation>
    </message>
    <message>
        <source>LoRA dropout</source>
        <translation>LoRA 丢弃率</translation>
    </message>
    <message>
        <source>LoRA targets</source>
        <translation>LoRA 目标层</translation>
    </message>
    <message>
        <source>DoRA</source>
        <translation>DoRA</translation>
    </message>
    <message>
        <source>Also train</source>
        <translation>同时训练</translation>
    </message>
    <message>
        <source>New tokens</source>
        <translation>新词元数</translation>
    </message>
    <message>
        <source>From adapter</source>
        <translation>起始适配器</translation>
    </message>
    <message>
        <source>Freeze</source>
        <translation>冻结</translation>
    </message>
    <message>
        <source>Frozen dtype</source>
        <translation>冻结权重的类型</translation>
    </message>
    <message>
        <source>Precision</source>
        <translation>精度</translation>
    </message>
    <message>
        <source>First loss scale</source>
        <translation>初始损失缩放</translation>
    </message>
    <message>
        <source>Outliers</source>
        <translation>异常值</translation>
    </message>
    <message>
        <source>Outlier window</source>
        <translation>异常值窗口</translation>
    </message>
    <message>
        <source>Outlier threshold</source>
        <translation>异常值阈值</translation>
    </message>
    <message>
        <source>Tensor statistics every</source>
        <translation>检查间隔</translation>
    </message>
    <message>
        <source>Optimizer</source>
        <translation>优化器</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>学习率</translation>
    </message>
    <message>
        <source>Schedule</source>
        <translation>学习率调度</translation>
    </message>
    <message>
        <source>Warm-up steps</source>
        <translation>预热步数</translation>
    </message>
    <message>
        <source>Cool-down steps</source>
        <translation>冷却步数</translation>
    </message>
    <message>
        <source>Objective</source>
        <translation>训练目标</translation>
    </message>
    <message>
        <source>Weight decay</source>
        <translation>权重衰减</translation>
    </message>
    <message>
        <source>Clip at norm</source>
        <translation>梯度裁剪范数</translation>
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
        <translation>动量</translation>
    </message>
    <message>
        <source>Nesterov</source>
        <translation>Nesterov</translation>
    </message>
    <message>
        <source>Dropout</source>
        <translation>丢弃率</translation>
    </message>
    <message>
        <source>Sparsity</source>
        <translation>稀疏</translation>
    </message>
    <message>
        <source>Pattern</source>
        <translation>模式</translation>
    </message>
    <message>
        <source>Sparse GEMM</source>
        <translation>稀疏 GEMM</translation>
    </message>
    <message>
        <source>Records</source>
        <translation>记录</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>格式</translation>
    </message>
    <message>
        <source>Columns</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Subset or sheet</source>
        <translation>子集或工作表</translation>
    </message>
    <message>
        <source>Data set&apos;s split</source>
        <translation>数据集划分</translation>
    </message>
    <message>
        <source>Weights of the data</source>
        <translation>数据权重</translation>
    </message>
    <message>
        <source>Encoding</source>
        <translation>编码</translation>
    </message>
    <message>
        <source>Delimiter</source>
        <translation>分隔符</translation>
    </message>
    <message>
        <source>No quotes</source>
        <translation>不处理引号</translation>
    </message>
    <message>
        <source>Skip bad rows</source>
        <translation>跳过有误的行</translation>
    </message>
    <message>
        <source>Chat template</source>
        <translation>对话模板</translation>
    </message>
    <message>
        <source>System message</source>
        <translation>系统消息</translation>
    </message>
    <message>
        <source>Template variables</source>
        <translation>模板变量</translation>
    </message>
    <message>
        <source>Template&apos;s date</source>
        <translation>模板日期</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Pack</source>
        <translation>打包</translation>
    </message>
    <message>
        <source>Truncate</source>
        <translation>截断</translation>
    </message>
    <message>
        <source>Validation share</source>
        <translation>验证集比例</translation>
    </message>
    <message>
        <source>Validation data</source>
        <translation>验证数据</translation>
    </message>
    <message>
        <source>Validation split</source>
        <translation>验证集划分</translation>
    </message>
    <message>
        <source>Evaluate every</source>
        <translation>评估间隔</translation>
    </message>
    <message>
        <source>Patience</source>
        <translation>耐心值</translation>
    </message>
    <message>
        <source>File order</source>
        <translation>按文件顺序</translation>
    </message>
    <message>
        <source>Seed</source>
        <translation>随机种子</translation>
    </message>
    <message>
        <source>Machine</source>
        <translation>机器</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Threads</source>
        <translation>线程数</translation>
    </message>
    <message>
        <source>Instruction set</source>
        <translation>指令集</translation>
    </message>
    <message>
        <source>GEMM</source>
        <translation>GEMM</translation>
    </message>
    <message>
        <source>Tuning</source>
        <translation>调优</translation>
    </message>
    <message>
        <source>Streams</source>
        <translation>流数</translation>
    </message>
    <message>
        <source>Plan for GPU</source>
        <translation>按显卡规划</translation>
    </message>
    <message>
        <source>Memory budget</source>
        <translation>内存预算</translation>
    </message>
    <message>
        <source>Alignment</source>
        <translation>对齐</translation>
    </message>
    <message>
        <source>Check memory</source>
        <translation>检查内存</translation>
    </message>
    <message>
        <source>Ranks</source>
        <translation>多进程</translation>
    </message>
    <message>
        <source>Processes</source>
        <translation>进程数</translation>
    </message>
    <message>
        <source>Shard the optimizer</source>
        <translation>分片优化器</translation>
    </message>
    <message>
        <source>Rows in a step</source>
        <translation>每步行数</translation>
    </message>
    <message>
        <source>Saving</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Checkpoint every</source>
        <translation>检查点间隔</translation>
    </message>
    <message>
        <source>Checkpoints kept</source>
        <translation>保留的检查点数</translation>
    </message>
    <message>
        <source>Saved dtype</source>
        <translation>保存的类型</translation>
    </message>
    <message>
        <source>Shard size</source>
        <translation>分片大小</translation>
    </message>
    <message>
        <source>Policy</source>
        <translation>策略</translation>
    </message>
    <message>
        <source>Save as</source>
        <translation>另存为</translation>
    </message>
    <message>
        <source>Dtype</source>
        <translation>数据类型</translation>
    </message>
    <message>
        <source>Longest reply</source>
        <translation>最长回复</translation>
    </message>
    <message>
        <source>Temperature</source>
        <translation>温度</translation>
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
        <translation>重复惩罚</translation>
    </message>
    <message>
        <source>Stop ids</source>
        <translation>停止 ID</translation>
    </message>
    <message>
        <source>Columns of multiple choice</source>
        <translation>选择题的选项列</translation>
    </message>
    <message>
        <source>Export all the same</source>
        <translation>仍然导出</translation>
    </message>
    <message>
        <source>Text to continue</source>
        <translation>续写文本</translation>
    </message>
    <message>
        <source>Question</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Preferences and distillation</source>
        <translation>偏好与蒸馏</translation>
    </message>
    <message>
        <source>Beta</source>
        <translation>Beta</translation>
    </message>
    <message>
        <source>Desirable weight</source>
        <translation>理想回答的权重</translation>
    </message>
    <message>
        <source>Undesirable weight</source>
        <translation>不理想回答的权重</translation>
    </message>
    <message>
        <source>Teacher</source>
        <translation>教师模型</translation>
    </message>
    <message>
        <source>Teacher&apos;s temperature</source>
        <translation>教师温度</translation>
    </message>
    <message>
        <source>Label weight</source>
        <translation>标签权重</translation>
    </message>
</context>
<context>
    <name>vernier::views::OptionsForm</name>
    <message>
        <source>Browse</source>
        <translation>浏览</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Race short runs with these options, and take the best learning rate.</source>
        <translation>用这些选项比较多次短训练，并采用最佳学习率。</translation>
    </message>
    <message>
        <source>LoRA</source>
        <translation>LoRA</translation>
    </message>
    <message>
        <source>4-bit LoRA</source>
        <translation>4 位 LoRA</translation>
    </message>
    <message>
        <source>All weights</source>
        <translation>全部权重</translation>
    </message>
    <message>
        <source>Trains small adapters beside the model. That is quick, and needs little memory.</source>
        <translation>在模型旁训练小型适配器。速度快，所需内存少。</translation>
    </message>
    <message>
        <source>Trains adapters beside a model that is held in four bits. That needs the least memory.</source>
        <translation>在以四位存储的模型旁训练适配器。所需内存最少。</translation>
    </message>
    <message>
        <source>Trains the whole model. That needs several times the memory of LoRA.</source>
        <translation>训练整个模型。所需内存是 LoRA 的数倍。</translation>
    </message>
    <message>
        <source>Method</source>
        <translation>方法</translation>
    </message>
    <message>
        <source>Find an option</source>
        <translation>查找选项</translation>
    </message>
    <message>
        <source>Fewer options</source>
        <translation>收起选项</translation>
    </message>
    <message>
        <source>All options</source>
        <translation>全部选项</translation>
    </message>
    <message>
        <source>Mend it</source>
        <translation>修正</translation>
    </message>
</context>
<context>
    <name>vernier::views::ParityPanel</name>
    <message>
        <source>Compare with</source>
        <translation>比较对象</translation>
    </message>
    <message>
        <source>fp32 on the CPU, or a file of hidden states saved from transformers</source>
        <translation>CPU 上的 fp32，或由 transformers 保存的隐藏状态文件</translation>
    </message>
    <message>
        <source>Tolerance</source>
        <translation>容差</translation>
    </message>
    <message>
        <source>predicted from the types</source>
        <translation>根据类型预测</translation>
    </message>
    <message>
        <source>&amp;Check</source>
        <translation>检查(&amp;C)</translation>
    </message>
    <message>
        <source>Check runs the policy a layer at a time, on your data and device.</source>
        <translation>检查会在你的数据和设备上逐层运行该策略。</translation>
    </message>
</context>
<context>
    <name>vernier::views::ParityPlot</name>
    <message>
        <source>layer</source>
        <translation>层</translation>
    </message>
    <message>
        <source>relative error</source>
        <translation>相对误差</translation>
    </message>
    <message>
        <source>The error of each layer</source>
        <translation>每一层的误差</translation>
    </message>
    <message>
        <source>≈ tolerance</source>
        <translation>≈ 容差</translation>
    </message>
    <message>
        <source>agrees</source>
        <translation>一致</translation>
    </message>
    <message>
        <source>departs</source>
        <translation>有偏差</translation>
    </message>
</context>
<context>
    <name>vernier::views::PeakTable</name>
    <message>
        <source>Live at the cursor</source>
        <translation>游标处存活的张量</translation>
    </message>
    <message>
        <source>Live at the peak</source>
        <translation>峰值时存活</translation>
    </message>
    <message>
        <source>Live at step %1</source>
        <translation>第 %1 步存活</translation>
    </message>
    <message>
        <source>≈ Size</source>
        <translation>≈ 大小</translation>
    </message>
</context>
<context>
    <name>vernier::views::Plot</name>
    <message>
        <source>Show all</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>Logarithmic scale</source>
        <translation>对数刻度</translation>
    </message>
    <message>
        <source>Copy the picture</source>
        <translation>复制图片</translation>
    </message>
    <message>
        <source>Copy the data</source>
        <translation>复制数据</translation>
    </message>
    <message>
        <source>Export…</source>
        <translation>导出…</translation>
    </message>
    <message>
        <source>The plot&apos;s menu</source>
        <translation>图表菜单</translation>
    </message>
    <message>
        <source>series</source>
        <translation>系列</translation>
    </message>
    <message>
        <source>the name must end in .png, .svg, .pdf or .csv</source>
        <translation>文件名必须以 .png、.svg、.pdf 或 .csv 结尾</translation>
    </message>
    <message>
        <source>Export the plot</source>
        <translation>导出图表</translation>
    </message>
</context>
<context>
    <name>vernier::views::PolicyDocument</name>
    <message>
        <source>Precision policy</source>
        <translation>精度策略</translation>
    </message>
    <message>
        <source>your own</source>
        <translation>自定义</translation>
    </message>
    <message>
        <source>choosing %1</source>
        <translation>选择 %1</translation>
    </message>
    <message>
        <source>The fastest preset on this device</source>
        <translation>此设备上最快的预设</translation>
    </message>
</context>
<context>
    <name>vernier::views::PrecisionPanel</name>
    <message>
        <source>Keep fp32 state</source>
        <translation>状态保持 fp32</translation>
    </message>
    <message>
        <source>choosing from the frontier</source>
        <translation>从前沿中选择</translation>
    </message>
    <message>
        <source>Click a point to apply that policy.</source>
        <translation>点击某个点可应用该策略。</translation>
    </message>
    <message>
        <source>Largest error</source>
        <translation>最大误差</translation>
    </message>
    <message>
        <source>The relative L2 error of the gradient against fp32</source>
        <translation>梯度相对于 fp32 的相对 L2 误差</translation>
    </message>
    <message>
        <source>Smallest</source>
        <translation>最小</translation>
    </message>
    <message>
        <source>Fastest</source>
        <translation>最快</translation>
    </message>
    <message>
        <source>Goal</source>
        <translation>目标</translation>
    </message>
    <message>
        <source>Keep masters, gradients and moments in fp32</source>
        <translation>主权重、梯度和动量保持 fp32</translation>
    </message>
    <message>
        <source>with an error within</source>
        <translation>误差不超过</translation>
    </message>
    <message>
        <source>&amp;Search</source>
        <translation>搜索(&amp;S)</translation>
    </message>
    <message>
        <source>Best bits</source>
        <translation>最佳位宽</translation>
    </message>
    <message>
        <source>Size of the GGUF file</source>
        <translation>GGUF 文件的大小</translation>
    </message>
    <message>
        <source>2GiB, or empty for the budget</source>
        <translation>2GiB，留空则使用预算</translation>
    </message>
    <message>
        <source>for a file of</source>
        <translation>文件大小为</translation>
    </message>
    <message>
        <source>The search measures on your data, within your budget.</source>
        <translation>搜索在你的数据上、在你的预算内进行测量。</translation>
    </message>
    <message>
        <source>Open a model to see its types</source>
        <translation>打开模型以查看其类型</translation>
    </message>
    <message>
        <source>Memory %1, error of the gradient %2</source>
        <translation>内存 %1，梯度误差 %2</translation>
    </message>
    <message>
        <source>Of that, weights take %1, gradients %2, the optimizer %3 and activations %4.</source>
        <translation>其中权重占 %1，梯度 %2，优化器 %3，激活值 %4。</translation>
    </message>
    <message>
        <source>The error is only an order of magnitude until a search has measured this model.</source>
        <translation>在搜索实测此模型之前，误差只是数量级估计。</translation>
    </message>
</context>
<context>
    <name>vernier::views::ProfileModel</name>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Phase</source>
        <translation>阶段</translation>
    </message>
    <message>
        <source>Roof</source>
        <translation>屋顶</translation>
    </message>
    <message>
        <source>Change</source>
        <translation>变化</translation>
    </message>
    <message>
        <source>(no module)</source>
        <translation>（无模块）</translation>
    </message>
    <message>
        <source>compute</source>
        <translation>计算</translation>
    </message>
    <message>
        <source>launch</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>all</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>recomputed</source>
        <translation>重算</translation>
    </message>
    <message>
        <source>forward</source>
        <translation>前向</translation>
    </message>
    <message>
        <source>backward</source>
        <translation>反向</translation>
    </message>
    <message>
        <source>optimizer</source>
        <translation>优化器</translation>
    </message>
    <message>
        <source>Recoverable</source>
        <translation>可节省</translation>
    </message>
    <message>
        <source>FLOPs</source>
        <translation>FLOPs</translation>
    </message>
    <message>
        <source>Bytes</source>
        <translation>字节</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
</context>
<context>
    <name>vernier::views::RewardPlot</name>
    <message>
        <source>Rewards</source>
        <translation>奖励</translation>
    </message>
    <message>
        <source>reward</source>
        <translation>奖励</translation>
    </message>
    <message>
        <source>chosen</source>
        <translation>选中</translation>
    </message>
    <message>
        <source>rejected</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>%1, validation</source>
        <translation>%1，验证</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePanel</name>
    <message>
        <source>, at %1 of the peak in useful FLOPs (MFU)</source>
        <translation>，有效 FLOPs 达到峰值的 %1</translation>
    </message>
    <message>
        <source>, with emulated arithmetic.</source>
        <translation>，使用模拟运算。</translation>
    </message>
    <message>
        <source>&amp;Quick</source>
        <translation>快速(&amp;Q)</translation>
    </message>
    <message>
        <source>Findings</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>剖析</translation>
    </message>
    <message>
        <source>&amp;Calibrate</source>
        <translation>校准(&amp;C)</translation>
    </message>
    <message>
        <source>Pr&amp;ofile</source>
        <translation>剖析(&amp;O)</translation>
    </message>
    <message>
        <source>Tu&amp;ne</source>
        <translation>调优(&amp;N)</translation>
    </message>
    <message>
        <source>Time for tuning</source>
        <translation>调优时长</translation>
    </message>
    <message>
        <source> s</source>
        <translation> 秒</translation>
    </message>
    <message>
        <source>Export the r&amp;un…</source>
        <translation>导出运行(&amp;U)…</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行</translation>
    </message>
    <message>
        <source>Ops</source>
        <translation>算子</translation>
    </message>
    <message>
        <source>Modules</source>
        <translation>模块</translation>
    </message>
    <message>
        <source>The most recoverable time first</source>
        <translation>可节省时间最多的在前</translation>
    </message>
    <message>
        <source>Tuning</source>
        <translation>调优</translation>
    </message>
    <message>
        <source>Layout</source>
        <translation>布局</translation>
    </message>
    <message>
        <source>Advise shows which padding and layout would suit each of the model&apos;s products.</source>
        <translation>“建议”显示适合模型各个矩阵乘的填充和布局。</translation>
    </message>
    <message>
        <source>Measure</source>
        <translation>实测</translation>
    </message>
    <message>
        <source>Advise</source>
        <translation>建议</translation>
    </message>
    <message>
        <source>GEMM</source>
        <translation>GEMM</translation>
    </message>
    <message>
        <source>Times matrix products by themselves, with each provider that the device has.</source>
        <translation>用设备支持的每种实现单独为矩阵乘计时。</translation>
    </message>
    <message>
        <source>Usual sizes</source>
        <translation>常用尺寸</translation>
    </message>
    <message>
        <source>The model&apos;s sizes</source>
        <translation>模型的尺寸</translation>
    </message>
    <message>
        <source>Export the run</source>
        <translation>导出运行</translation>
    </message>
    <message>
        <source>unconstrained</source>
        <translation>未约束</translation>
    </message>
    <message>
        <source>Warning: %1</source>
        <translation>警告：%1</translation>
    </message>
    <message>
        <source>Now: %1</source>
        <translation>现在：%1</translation>
    </message>
    <message>
        <source>Before: %1</source>
        <translation>之前：%1</translation>
    </message>
    <message>
        <source>Scaling</source>
        <translation>扩展性</translation>
    </message>
    <message>
        <source>Predicts a step on up to 64 ranks, from the calibration and the link between them.</source>
        <translation>根据校准结果和进程间的链路，预测最多 64 个进程上的一步。</translation>
    </message>
    <message>
        <source>Bandwidth</source>
        <translation>带宽</translation>
    </message>
    <message>
        <source> Gbit/s</source>
        <translation> Gbit/s</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source> µs</source>
        <translation> 微秒</translation>
    </message>
    <message>
        <source>Predict</source>
        <translation>预测</translation>
    </message>
    <message>
        <source>%1 take %2</source>
        <translation>%1 用时 %2</translation>
    </message>
    <message>
        <source> (≈ %1 was foreseen)</source>
        <translation>（预测为 ≈ %1）</translation>
    </message>
    <message>
        <source>E&amp;xport this page…</source>
        <translation>导出此页(&amp;X)…</translation>
    </message>
    <message>
        <source>Tune looks for faster kernels for the present options. Later runs use what it finds.</source>
        <translation>调优会为当前选项寻找更快的内核。之后的运行会使用其结果。</translation>
    </message>
    <message>
        <source>Export this page</source>
        <translation>导出此页</translation>
    </message>
    <message>
        <source>Press Profile to see where the time of a step goes.</source>
        <translation>点击剖析，查看一步的时间花在哪里。</translation>
    </message>
    <message>
        <source>Press Calibrate to measure this device, and then Profile to see where the time of a step goes.</source>
        <translation>点击校准以测量此设备，再点击剖析，查看一步的时间花在哪里。</translation>
    </message>
    <message>
        <source>%1 takes the most time: %2. Calibrate shows what limits it.</source>
        <translation>%1 用时最多：%2。校准后可看出它受什么限制。</translation>
    </message>
    <message>
        <source>Arithmetic limits %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>一步中有 %1 受算力限制，%2 的提升空间最大：≈ %3。</translation>
    </message>
    <message>
        <source>Memory&apos;s bandwidth limits %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>一步中有 %1 受内存带宽限制，%2 的提升空间最大：≈ %3。</translation>
    </message>
    <message>
        <source>Launching small ops takes %1 of a step, and %2 could gain most: ≈ %3.</source>
        <translation>启动小算子占一步的 %1，%2 的提升空间最大：≈ %3。</translation>
    </message>
    <message>
        <source>%1, threads: %2. The peak in fp32 is %3, and that of main memory %4.</source>
        <translation>%1，线程数：%2。fp32 峰值为 %3，主存峰值为 %4。</translation>
    </message>
    <message>
        <source>Profile times a step of the open model, with the present options.</source>
        <translation>剖析会用当前选项为已打开模型的一步计时。</translation>
    </message>
</context>
<context>
    <name>vernier::views::RooflinePlot</name>
    <message>
        <source>The roofline</source>
        <translation>屋顶线图</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>this step</source>
        <translation>本步</translation>
    </message>
    <message>
        <source>FLOPs a byte</source>
        <translation>每字节 FLOPs</translation>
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
        <translation>规则</translation>
    </message>
    <message>
        <source>Policy</source>
        <translation>策略</translation>
    </message>
    <message>
        <source>Policies (*.json)</source>
        <translation>策略 (*.json)</translation>
    </message>
    <message>
        <source>Load…</source>
        <translation>加载…</translation>
    </message>
    <message>
        <source>Load a policy</source>
        <translation>加载策略</translation>
    </message>
    <message>
        <source>Save…</source>
        <translation>保存…</translation>
    </message>
    <message>
        <source>Save the policy</source>
        <translation>保存策略</translation>
    </message>
    <message>
        <source>Master weights</source>
        <translation>主权重</translation>
    </message>
    <message>
        <source>fp32 masters, low-precision copies kept</source>
        <translation>fp32 主权重，保留副本</translation>
    </message>
    <message>
        <source>fp32 masters, cast as read</source>
        <translation>fp32 主权重，读取时转换</translation>
    </message>
    <message>
        <source>no masters</source>
        <translation>无主权重</translation>
    </message>
    <message>
        <source>Stochastic rounding</source>
        <translation>随机舍入</translation>
    </message>
    <message>
        <source>Loss scaling</source>
        <translation>损失缩放</translation>
    </message>
    <message>
        <source>changing the masters</source>
        <translation>更改主权重</translation>
    </message>
    <message>
        <source>changing the rounding</source>
        <translation>更改舍入方式</translation>
    </message>
    <message>
        <source>changing the loss scaling</source>
        <translation>更改损失缩放</translation>
    </message>
    <message>
        <source>Add a rule</source>
        <translation>添加规则</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>Up</source>
        <translation>上移</translation>
    </message>
    <message>
        <source>Down</source>
        <translation>下移</translation>
    </message>
    <message>
        <source>Double-click a cell to edit it. The last rule that matches wins, and a pin wins over all.</source>
        <translation>双击单元格可编辑。最后一条匹配的规则生效，固定则优先于所有规则。</translation>
    </message>
    <message>
        <source>adding a rule</source>
        <translation>添加规则</translation>
    </message>
    <message>
        <source>removing a rule</source>
        <translation>移除规则</translation>
    </message>
    <message>
        <source>moving a rule</source>
        <translation>移动规则</translation>
    </message>
    <message>
        <source>loading a policy</source>
        <translation>加载策略</translation>
    </message>
</context>
<context>
    <name>vernier::views::RuleModel</name>
    <message>
        <source>defaults</source>
        <translation>默认值</translation>
    </message>
    <message>
        <source>Module</source>
        <translation>模块</translation>
    </message>
    <message>
        <source>Layers</source>
        <translation>层</translation>
    </message>
    <message>
        <source>Op</source>
        <translation>算子</translation>
    </message>
    <message>
        <source>That is too long for a module&apos;s glob.</source>
        <translation>作为模块的通配模式，这太长了。</translation>
    </message>
    <message>
        <source>Layers are a number or a range, like 3, 0-5 or 6-.</source>
        <translation>层应为一个数字或范围，例如 3、0-5 或 6-。</translation>
    </message>
    <message>
        <source>That is none of the choices.</source>
        <translation>这不是可选项之一。</translation>
    </message>
    <message>
        <source>A rule must choose a type. To be rid of it, remove it.</source>
        <translation>规则必须选择一种类型。如不再需要，请将其移除。</translation>
    </message>
    <message>
        <source>editing a rule</source>
        <translation>编辑规则</translation>
    </message>
</context>
<context>
    <name>vernier::views::RunList</name>
    <message>
        <source>Runs</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Run</source>
        <translation>运行</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>validation loss %1 → %2</source>
        <translation>验证损失 %1 → %2</translation>
    </message>
    <message>
        <source>loss %1</source>
        <translation>损失 %1</translation>
    </message>
    <message>
        <source>training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>finished</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>diverged</source>
        <translation>已发散</translation>
    </message>
    <message>
        <source>stopped at %L1 of %L2</source>
        <translation>停在 %L1 / %L2</translation>
    </message>
    <message>
        <source>stopped at step %L1</source>
        <translation>停在第 %L1 步</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
</context>
<context>
    <name>vernier::views::ScalePlot</name>
    <message>
        <source>skipped: not finite</source>
        <translation>已跳过：非有限值</translation>
    </message>
    <message>
        <source>outlier</source>
        <translation>异常值</translation>
    </message>
    <message>
        <source>loss scale</source>
        <translation>损失缩放</translation>
    </message>
    <message>
        <source>Loss scale</source>
        <translation>损失缩放</translation>
    </message>
</context>
<context>
    <name>vernier::views::Sidebar</name>
    <message>
        <source>Pages</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>FINE-TUNE</source>
        <translation>微调</translation>
    </message>
    <message>
        <source>INSTRUMENTS</source>
        <translation>仪表</translation>
    </message>
</context>
<context>
    <name>vernier::views::SizingBar</name>
    <message>
        <source>training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>evaluating</source>
        <translation>评估</translation>
    </message>
    <message>
        <source>generating</source>
        <translation>生成</translation>
    </message>
    <message>
        <source>this machine</source>
        <translation>本机</translation>
    </message>
    <message>
        <source>Plan for</source>
        <translation>规划用途</translation>
    </message>
    <message>
        <source>On</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Budget</source>
        <translation>预算</translation>
    </message>
</context>
<context>
    <name>vernier::views::StepPlot</name>
    <message>
        <source>step</source>
        <translation>步</translation>
    </message>
    <message>
        <source>Smoothing</source>
        <translation>平滑</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Medium</source>
        <translation>中度</translation>
    </message>
    <message>
        <source>Strong</source>
        <translation>重度</translation>
    </message>
    <message>
        <source>Slight</source>
        <translation>轻度</translation>
    </message>
</context>
<context>
    <name>vernier::views::Strip</name>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Data</source>
        <translation>数据</translation>
    </message>
    <message>
        <source>Device</source>
        <translation>设备</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message numerus="yes">
        <source>CPU, %n thread(s)</source>
        <translation>
            <numerusform>CPU，%n 个线程</numerusform>
        </translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>Too large: %1 of %2</source>
        <translation>过大：%1 / %2</translation>
    </message>
    <message>
        <source>Just fits: %1 of %2</source>
        <translation>勉强装得下：%1 / %2</translation>
    </message>
    <message>
        <source>Fits: %1 of %2</source>
        <translation>装得下：%1 / %2</translation>
    </message>
    <message>
        <source>Its steps took</source>
        <translation>各步用时</translation>
    </message>
    <message>
        <source>Time left</source>
        <translation>剩余时间</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>From the device&apos;s calibration, or else from a typical device. Estimate time, on the Train page, times real steps.</source>
        <translation>依据设备的校准结果，否则按典型设备估算。“训练”页的估算时间会为真实的步骤计时。</translation>
    </message>
    <message>
        <source>Planning…</source>
        <translation>正在规划…</translation>
    </message>
</context>
<context>
    <name>vernier::views::SweepDialog</name>
    <message>
        <source>Queue a sweep</source>
        <translation>排入一组扫描</translation>
    </message>
    <message>
        <source>&amp;Queue</source>
        <translation>排队(&amp;Q)</translation>
    </message>
    <message>
        <source>&amp;Learning rates</source>
        <translation>学习率(&amp;L)</translation>
    </message>
    <message>
        <source>&amp;Policies</source>
        <translation>策略(&amp;P)</translation>
    </message>
    <message>
        <source>&amp;Folder</source>
        <translation>文件夹(&amp;F)</translation>
    </message>
    <message>
        <source>your own</source>
        <translation>自定义</translation>
    </message>
    <message>
        <source>Give at least one rate, and tick at least one policy.</source>
        <translation>请至少给出一个学习率，并至少勾选一个策略。</translation>
    </message>
    <message>
        <source>Runs: %1, one after another, with the window&apos;s other options. Each joins the Compare panel as it ends.</source>
        <translation>运行：%1 个，依次进行，其余选项与窗口相同。每个结束后都会加入比较面板。</translation>
    </message>
</context>
<context>
    <name>vernier::views::TrainPage</name>
    <message>
        <source>Step</source>
        <translation>步</translation>
    </message>
    <message>
        <source>Loss</source>
        <translation>损失</translation>
    </message>
    <message>
        <source>Tokens/s</source>
        <translation>词元/秒</translation>
    </message>
    <message>
        <source>Checkpoints</source>
        <translation>检查点</translation>
    </message>
    <message>
        <source>Start &amp;detached</source>
        <translation>独立启动(&amp;D)</translation>
    </message>
    <message>
        <source>Start it as a process of its own, which goes on if the window closes</source>
        <translation>作为独立进程启动，窗口关闭后仍继续运行</translation>
    </message>
    <message>
        <source>Estimate t&amp;ime</source>
        <translation>估计时间(&amp;I)</translation>
    </message>
    <message>
        <source>Time three steps, and predict how long the run would take</source>
        <translation>为三步计时，并预测整个运行需要多久</translation>
    </message>
    <message>
        <source>&amp;Queue</source>
        <translation>排队(&amp;Q)</translation>
    </message>
    <message>
        <source>&amp;Start</source>
        <translation>开始(&amp;S)</translation>
    </message>
    <message>
        <source>Start a run with these options when the jobs before it are done</source>
        <translation>在前面的任务完成后，用这些选项开始一次运行</translation>
    </message>
    <message>
        <source>P&amp;ause</source>
        <translation>暂停(&amp;A)</translation>
    </message>
    <message>
        <source>Hold the run in memory after this step, until this is pressed again</source>
        <translation>本步结束后将运行暂停在内存中，直到再次按下</translation>
    </message>
    <message>
        <source>Res&amp;ume</source>
        <translation>继续(&amp;U)</translation>
    </message>
    <message>
        <source>Go on with this run from its last checkpoint</source>
        <translation>从最后一个检查点继续此次运行</translation>
    </message>
    <message>
        <source>Validation loss</source>
        <translation>验证损失</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>Search, beside the learning rate, races short runs and takes the best.</source>
        <translation>学习率旁的“搜索”会比较若干短运行并取最优者。</translation>
    </message>
    <message>
        <source>What the run has made</source>
        <translation>此次运行的产物</translation>
    </message>
    <message>
        <source>Learning rate</source>
        <translation>学习率</translation>
    </message>
    <message>
        <source>Training</source>
        <translation>训练</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>Ready to train</source>
        <translation>可以开始训练</translation>
    </message>
    <message>
        <source>Choose a model and data first</source>
        <translation>请先选择模型和数据</translation>
    </message>
    <message>
        <source>%1 of %L2</source>
        <translation>%1 / %L2</translation>
    </message>
    <message>
        <source>skipped</source>
        <translation>已跳过</translation>
    </message>
    <message>
        <source>Gradient norm %1, learning rate %2</source>
        <translation>梯度范数 %1，学习率 %2</translation>
    </message>
    <message>
        <source>Validation loss, step %L1</source>
        <translation>验证损失（第 %L1 步）</translation>
    </message>
    <message>
        <source>Learning rate: %1. Epochs: %2. Steps: %L3. Validation rows: %L4.</source>
        <translation>学习率：%1。轮数：%2。步数：%L3。验证行数：%L4。</translation>
    </message>
    <message>
        <source>the best</source>
        <translation>最佳</translation>
    </message>
    <message>
        <source>Not ready to train</source>
        <translation>尚不能训练</translation>
    </message>
    <message>
        <source>Ready to train, from random weights</source>
        <translation>可以开始训练（从随机权重开始）</translation>
    </message>
    <message>
        <source>Accuracy</source>
        <translation>准确率</translation>
    </message>
    <message>
        <source>Validation accuracy</source>
        <translation>验证准确率</translation>
    </message>
    <message>
        <source>How often the better answer has the higher reward. The margin is %1.</source>
        <translation>较好的回答获得较高奖励的频率。差距为 %1。</translation>
    </message>
</context>
<context>
    <name>vernier::views::Transcript</name>
    <message>
        <source>Before the run</source>
        <translation>运行之前</translation>
    </message>
    <message>
        <source>The model as it is</source>
        <translation>原模型</translation>
    </message>
    <message>
        <source>After the run</source>
        <translation>运行之后</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
</context>
<context>
    <name>vernier::views::TypeMap</name>
    <message>
        <source>What the map shows</source>
        <translation>类型表显示的内容</translation>
    </message>
    <message>
        <source>Give the selection this type</source>
        <translation>将所选内容设为此类型</translation>
    </message>
    <message>
        <source>Unpin</source>
        <translation>取消固定</translation>
    </message>
    <message>
        <source>removing every pin</source>
        <translation>取消所有固定</translation>
    </message>
    <message>
        <source>Types by tensor and layer</source>
        <translation>按张量和层列出的类型</translation>
    </message>
    <message>
        <source>Unpin all %1</source>
        <translation>取消全部 %1 个</translation>
    </message>
    <message>
        <source>No pins</source>
        <translation>没有固定项</translation>
    </message>
    <message>
        <source>Select cells, rows or layers, and press a type. Pinned tensors are underlined, and those that no policy can change are in italics.</source>
        <translation>选择单元格、行或层，然后按一种类型。已固定的张量带下划线，策略无法改变的张量为斜体。</translation>
    </message>
    <message>
        <source>There is no plan to show. Open a model, or undo an edit that was refused.</source>
        <translation>没有可显示的计划。请打开模型，或撤销被拒绝的修改。</translation>
    </message>
    <message>
        <source>changing the selection&apos;s type</source>
        <translation>更改所选内容的类型</translation>
    </message>
    <message>
        <source>Blocks</source>
        <translation>分块量化</translation>
    </message>
    <message>
        <source>Hold the selected frozen matrices in four to eight bits</source>
        <translation>以四到八位保存所选的冻结矩阵</translation>
    </message>
</context>
<context>
    <name>vernier::views::TypeMapModel</name>
    <message>
        <source>other</source>
        <translation>其他</translation>
    </message>
</context>
<context>
    <name>vernier::views::WaysToFit</name>
    <message>
        <source>LoRA of rank %1</source>
        <translation>秩为 %1 的 LoRA</translation>
    </message>
    <message>
        <source>frozen weights in %1</source>
        <translation>冻结权重用 %1</translation>
    </message>
    <message>
        <source>the optimizer %1</source>
        <translation>优化器 %1</translation>
    </message>
    <message>
        <source>the policy %1</source>
        <translation>策略 %1</translation>
    </message>
    <message>
        <source>rows of at most %1 tokens</source>
        <translation>每行至多 %1 个词元</translation>
    </message>
    <message>
        <source>It would fit with</source>
        <translation>以下做法可以装得下</translation>
    </message>
    <message>
        <source>Memory</source>
        <translation>内存</translation>
    </message>
    <message>
        <source>Time for a token</source>
        <translation>每词元用时</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Chatter</name>
    <message numerus="yes">
        <source>%n token(s)</source>
        <translation>
            <numerusform>%n 个词元</numerusform>
        </translation>
    </message>
    <message>
        <source>%1 tokens/s</source>
        <translation>%1 词元/秒</translation>
    </message>
    <message>
        <source>stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>cut at the longest reply</source>
        <translation>达到最长回复而截断</translation>
    </message>
    <message>
        <source>it ended its reply at once</source>
        <translation>它立即结束了回复</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::JobQueue</name>
    <message>
        <source>Warning: %1</source>
        <translation>警告：%1</translation>
    </message>
    <message>
        <source>Started.</source>
        <translation>已开始。</translation>
    </message>
    <message>
        <source>Stopped.</source>
        <translation>已停止。</translation>
    </message>
    <message>
        <source>Done.</source>
        <translation>已完成。</translation>
    </message>
    <message>
        <source>Cancelled before it started.</source>
        <translation>在开始前已取消。</translation>
    </message>
    <message>
        <source>Job</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Latest</source>
        <translation>最新消息</translation>
    </message>
    <message>
        <source>waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>stopping</source>
        <translation>停止中</translation>
    </message>
    <message>
        <source>done</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Time left</source>
        <translation>剩余时间</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::JobsView</name>
    <message>
        <source>Jobs</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>The job&apos;s log</source>
        <translation>任务日志</translation>
    </message>
    <message>
        <source>Runs, searches and measurements are listed here, each with its log.</source>
        <translation>运行、搜索和测量会列在这里，并各自带有日志。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Cancel waiting</source>
        <translation>取消等待中的任务</translation>
    </message>
    <message>
        <source>End it. A run first finishes its step and saves, unless this is pressed again.</source>
        <translation>结束任务。运行会先完成当前步并保存，除非再次按下。</translation>
    </message>
    <message>
        <source>The run is saving</source>
        <translation>运行正在保存</translation>
    </message>
    <message>
        <source>End it at once, and discard the steps since its last checkpoint?</source>
        <translation>立即结束，并丢弃上一个检查点之后的步骤？</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::MainWindow</name>
    <message>
        <source>Inspector</source>
        <translation>检查器</translation>
    </message>
    <message>
        <source>Jobs</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>A job is running. Wait for it or stop it, and then open this again.</source>
        <translation>有任务正在运行。请等它结束或将其停止，然后再打开。</translation>
    </message>
    <message>
        <source>The command is on the clipboard.</source>
        <translation>命令已复制到剪贴板。</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;New project</source>
        <translation>新建项目(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Open a model or a run…</source>
        <translation>打开模型或运行(&amp;O)…</translation>
    </message>
    <message>
        <source>Type a &amp;name</source>
        <translation>输入名称(&amp;T)</translation>
    </message>
    <message>
        <source>Open &amp;recent</source>
        <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
        <source>Start the &amp;demo</source>
        <translation>启动演示(&amp;D)</translation>
    </message>
    <message>
        <source>&amp;Save the project</source>
        <translation>保存项目(&amp;S)</translation>
    </message>
    <message>
        <source>Save the project &amp;as…</source>
        <translation>项目另存为(&amp;A)…</translation>
    </message>
    <message>
        <source>&amp;Quit</source>
        <translation>退出(&amp;Q)</translation>
    </message>
    <message>
        <source>&amp;Edit</source>
        <translation>编辑(&amp;E)</translation>
    </message>
    <message>
        <source>&amp;Undo</source>
        <translation>撤销(&amp;U)</translation>
    </message>
    <message>
        <source>&amp;Redo</source>
        <translation>重做(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Undo: %1</source>
        <translation>撤销(&amp;U)：%1</translation>
    </message>
    <message>
        <source>&amp;Redo: %1</source>
        <translation>重做(&amp;R)：%1</translation>
    </message>
    <message>
        <source>Copy as &amp;command</source>
        <translation>复制为命令(&amp;C)</translation>
    </message>
    <message>
        <source>&amp;Find a tensor or a module</source>
        <translation>查找张量或模块(&amp;F)</translation>
    </message>
    <message>
        <source>Pick &amp;nothing</source>
        <translation>取消选取(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>Move this panel &amp;beside the others</source>
        <translation>将此面板并排显示(&amp;B)</translation>
    </message>
    <message>
        <source>&amp;Reset the layout</source>
        <translation>重置布局(&amp;R)</translation>
    </message>
    <message>
        <source>&amp;Full screen</source>
        <translation>全屏(&amp;F)</translation>
    </message>
    <message>
        <source>&amp;Theme</source>
        <translation>主题(&amp;T)</translation>
    </message>
    <message>
        <source>As the desktop</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>&amp;Language</source>
        <translation>语言(&amp;L)</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>It changes when the workbench is next started.</source>
        <translation>将在下次启动工作台时生效。</translation>
    </message>
    <message>
        <source>&amp;Jobs</source>
        <translation>任务(&amp;J)</translation>
    </message>
    <message>
        <source>&amp;Start the run, or queue it</source>
        <translation>开始运行或排队(&amp;S)</translation>
    </message>
    <message>
        <source>Start the run &amp;detached</source>
        <translation>独立启动运行(&amp;D)</translation>
    </message>
    <message>
        <source>Queue a s&amp;weep…</source>
        <translation>排入一组扫描(&amp;W)…</translation>
    </message>
    <message>
        <source>S&amp;top</source>
        <translation>停止(&amp;T)</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>&amp;Keys and pointer</source>
        <translation>键盘与鼠标(&amp;K)</translation>
    </message>
    <message>
        <source>Everywhere: the menus show their shortcuts. Tab goes through a panel, and Ctrl+Tab to the next one.</source>
        <translation>通用：菜单中显示各自的快捷键。Tab 在面板内移动，Ctrl+Tab 切换到下一个面板。</translation>
    </message>
    <message>
        <source>In the graph: the arrow keys go from box to box, Enter or a double click folds and unfolds, plus and minus or Ctrl with the wheel zoom, and Home shows all.</source>
        <translation>计算图中：方向键在方框间移动，回车或双击可折叠和展开，加号、减号或 Ctrl 加滚轮可缩放，Home 显示全部。</translation>
    </message>
    <message>
        <source>In a plot: the arrow keys or dragging pan, plus and minus or the wheel zoom, Home or a double click shows all, L changes the scale, and the right button opens its menu.</source>
        <translation>图表中：方向键或拖动可平移，加号、减号或滚轮可缩放，Home 或双击显示全部，L 切换刻度，右键打开菜单。</translation>
    </message>
    <message>
        <source>What is measured is drawn solid, what is predicted dashed or hollow, and what is emulated dotted or as a triangle.</source>
        <translation>实测值用实线或实心点表示，预测值用虚线或空心点，模拟值用点线或三角形。</translation>
    </message>
    <message>
        <source>Keys and pointer</source>
        <translation>键盘与鼠标</translation>
    </message>
    <message>
        <source>&amp;About Vernier</source>
        <translation>关于 Vernier(&amp;A)</translation>
    </message>
    <message>
        <source>About Vernier</source>
        <translation>关于 Vernier</translation>
    </message>
    <message>
        <source>Vernier %1, a workbench for fine-tuning models.</source>
        <translation>Vernier %1，用于微调模型的工作台。</translation>
    </message>
    <message>
        <source>About &amp;Qt</source>
        <translation>关于 Qt(&amp;Q)</translation>
    </message>
    <message>
        <source>Open a GGUF file, a &amp;project or a calibration…</source>
        <translation>打开 GGUF 文件、项目或校准(&amp;P)…</translation>
    </message>
    <message>
        <source>run %1</source>
        <translation>运行 %1</translation>
    </message>
    <message>
        <source>%1 with %2 parameters, %3 a batch, on %4</source>
        <translation>%1，%2 个参数，每批 %3，在 %4 上</translation>
    </message>
    <message>
        <source>Close the window?</source>
        <translation>关闭窗口？</translation>
    </message>
    <message>
        <source>A run is training. It would finish its step and save, and could be resumed later.</source>
        <translation>有运行正在训练。它会完成当前步并保存，之后可以继续。</translation>
    </message>
    <message>
        <source>The jobs that have not started would be dropped.</source>
        <translation>尚未开始的任务将被丢弃。</translation>
    </message>
    <message>
        <source>Stop, save and close</source>
        <translation>停止、保存并关闭</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>≈ predicted     △ emulated     All else is measured.</source>
        <translation>≈ 预测     △ 模拟     其余均为实测。</translation>
    </message>
    <message>
        <source>&amp;Next page</source>
        <translation>下一页(&amp;N)</translation>
    </message>
    <message>
        <source>&amp;Previous page</source>
        <translation>上一页(&amp;P)</translation>
    </message>
    <message>
        <source>The German and Chinese texts are machine-translated. The engine&apos;s rarer messages are in English, as on the command line.</source>
        <translation>德文和中文文本为机器翻译。引擎较少见的消息仍为英文，与命令行一致。</translation>
    </message>
    <message>
        <source>This page shows run %1, which is of %2. Open %3 again to put that run away.</source>
        <translation>此页显示的是运行 %1，它属于 %2。重新打开 %3 即可收起该运行。</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Previewer</name>
    <message>
        <source>Reading…</source>
        <translation>正在读取…</translation>
    </message>
    <message>
        <source>Choose a model too: its tokenizer reads the data.</source>
        <translation>还请选择模型：数据要由它的分词器读取。</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Profiler</name>
    <message>
        <source>Exported to %1</source>
        <translation>已导出到 %1</translation>
    </message>
    <message>
        <source>Open a calibration</source>
        <translation>打开校准</translation>
    </message>
    <message>
        <source>Opened %1</source>
        <translation>已打开 %1</translation>
    </message>
    <message>
        <source>Calibrate</source>
        <translation>校准</translation>
    </message>
    <message>
        <source>Calibrated. Plans and profiles for this device now use it.</source>
        <translation>校准完成。此设备的计划和剖析现在都会使用它。</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>剖析</translation>
    </message>
    <message>
        <source>Profiled. Change an option and profile again to compare.</source>
        <translation>剖析完成。更改某个选项后再次剖析即可比较。</translation>
    </message>
    <message>
        <source>Tune kernels</source>
        <translation>调优内核</translation>
    </message>
    <message>
        <source>Tuned. Runs and profiles with these options now use it.</source>
        <translation>调优完成。使用这些选项的运行和剖析现在都会采用它。</translation>
    </message>
    <message>
        <source>Tuning found no gain.</source>
        <translation>调优未带来提升。</translation>
    </message>
    <message>
        <source>Advise on layouts</source>
        <translation>给出布局建议</translation>
    </message>
    <message>
        <source>Time products</source>
        <translation>为矩阵乘计时</translation>
    </message>
    <message>
        <source>Export a report</source>
        <translation>导出报告</translation>
    </message>
    <message>
        <source>Predict scaling</source>
        <translation>预测扩展性</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::ProjectFile</name>
    <message>
        <source>Save the project</source>
        <translation>保存项目</translation>
    </message>
    <message>
        <source>Vernier projects (*.vernier)</source>
        <translation>Vernier 项目 (*.vernier)</translation>
    </message>
    <message>
        <source>Unsaved changes</source>
        <translation>未保存的更改</translation>
    </message>
    <message>
        <source>The options or the policy have been changed. Save them as a project?</source>
        <translation>选项或策略已更改。要保存为项目吗？</translation>
    </message>
    <message>
        <source>%1 has been changed. Save it?</source>
        <translation>%1 已更改。要保存吗？</translation>
    </message>
    <message>
        <source>It is saved, but the demo&apos;s model and data will go with this window. `vernier demo --out FOLDER` makes ones that stay.</source>
        <translation>已保存，但演示的模型和数据会随此窗口一起消失。`vernier demo --out 文件夹` 可生成能保留的副本。</translation>
    </message>
</context>
<context>
    <name>vernier::workbench::Session</name>
    <message>
        <source>Attached: process %1 is training this run, and goes on if the window closes.</source>
        <translation>已连接：进程 %1 正在训练此次运行，窗口关闭后仍会继续。</translation>
    </message>
    <message>
        <source>The run&apos;s process has ended.</source>
        <translation>此次运行的进程已结束。</translation>
    </message>
    <message>
        <source>Paused. The run keeps its memory.</source>
        <translation>已暂停。运行仍保留其内存。</translation>
    </message>
    <message>
        <source>Estimate the time</source>
        <translation>估计时间</translation>
    </message>
    <message>
        <source>Export %1</source>
        <translation>导出 %1</translation>
    </message>
    <message>
        <source>The run is finishing its step, and will then save.</source>
        <translation>运行正在完成本步，随后会保存。</translation>
    </message>
    <message>
        <source>Train %1</source>
        <translation>训练 %1</translation>
    </message>
    <message>
        <source>Start %1 detached</source>
        <translation>独立启动 %1</translation>
    </message>
    <message>
        <source>Resume %1</source>
        <translation>继续 %1</translation>
    </message>
    <message>
        <source>The demo</source>
        <translation>演示</translation>
    </message>
    <message>
        <source>Search for a policy</source>
        <translation>搜索策略</translation>
    </message>
    <message>
        <source>Check parity</source>
        <translation>检查一致性</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Stopped.</source>
        <translation>已停止。</translation>
    </message>
    <message>
        <source>The run is no longer followed. Open it again to try anew.</source>
        <translation>已不再跟踪此次运行。重新打开它即可再试。</translation>
    </message>
    <message>
        <source>Open a model first: its plan says which device the policy is for.</source>
        <translation>请先打开模型：其计划会指明策略所针对的设备。</translation>
    </message>
    <message>
        <source>Score %1</source>
        <translation>为 %1 评分</translation>
    </message>
    <message>
        <source>Search for a learning rate</source>
        <translation>搜索学习率</translation>
    </message>
    <message>
        <source>Download %1</source>
        <translation>下载 %1</translation>
    </message>
    <message>
        <source>The search measures on your data. Choose a file on the Data page.</source>
        <translation>搜索需在你的数据上测量。请在“数据”页选择文件。</translation>
    </message>
    <message>
        <source>The check measures on your data. Choose a file on the Data page.</source>
        <translation>检查需在你的数据上测量。请在“数据”页选择文件。</translation>
    </message>
</context>
</TS>
