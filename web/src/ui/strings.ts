export type Language = "en" | "zh";

/** Every text of the page. `{name}` marks a value, and `` `code` `` is set as code by `Phrase`. */
export const STRINGS = {
  newSession: { en: "New session", zh: "新会话" },
  sessions: { en: "Sessions", zh: "会话" },
  showSessions: { en: "Show sessions", zh: "显示会话列表" },
  hideSessions: { en: "Hide sessions", zh: "隐藏会话列表" },
  noSessions: { en: "Your sessions will appear here.", zh: "你的会话会显示在这里。" },
  listFailed: { en: "The list could not be loaded.", zh: "无法加载会话列表。" },
  moreSessions: { en: "Show more", zh: "显示更多" },
  untitled: { en: "Untitled session", zh: "未命名会话" },
  running: { en: "Running", zh: "运行中" },
  skipToMessage: { en: "Skip to the message box", zh: "跳到消息输入框" },
  theme: { en: "Theme: {name}", zh: "主题：{name}" },
  system: { en: "system", zh: "跟随系统" },
  light: { en: "light", zh: "浅色" },
  dark: { en: "dark", zh: "深色" },
  otherLanguage: { en: "切换到中文", zh: "Switch to English" },

  loading: { en: "Loading…", zh: "加载中…" },
  tryAgain: { en: "Try again", zh: "重试" },
  dismiss: { en: "Dismiss", zh: "关闭" },
  offline: { en: "Offline. Reconnecting… Your sessions keep running.", zh: "连接已断开，正在重连… 会话仍在运行。" },
  unreachable: { en: "Remuda cannot be reached", zh: "无法连接到 Remuda" },
  keepsTrying: { en: "This page keeps trying by itself.", zh: "页面会自动重试。" },
  noAnswer: { en: "The server did not answer.", zh: "服务器没有响应。" },
  itemGone: { en: "That message has already left the queue.", zh: "这条消息已不在队列中。" },
  signedOut: { en: "You are signed out", zh: "你尚未登录" },
  signInHow: {
    en: "Open a sign-in link to come in. `remuda up` prints one when it starts, and an administrator can make one with `remuda admin link`. Each link works once.",
    zh: "请打开登录链接。`remuda up` 启动时会打印一个，管理员也可以用 `remuda admin link` 生成。每个链接只能使用一次。",
  },
  notFound: { en: "Session not found", zh: "找不到会话" },
  notFoundWhy: { en: "It does not exist, or it has not been shared with you.", zh: "该会话不存在，或尚未与你共享。" },
  sessionFailed: { en: "This session could not be opened", zh: "无法打开此会话" },
  demo: { en: "This is a demo with a scripted model.", zh: "这是演示模式，回复来自脚本模型。" },
  demoHow: {
    en: "For a real one, start Remuda with `DEEPSEEK_API_KEY`, `OPENAI_API_KEY` or `ANTHROPIC_API_KEY` set, or with `REMUDA_MODEL_URL` and `REMUDA_MODEL`.",
    zh: "如需真实模型，请在启动 Remuda 时设置 `DEEPSEEK_API_KEY`、`OPENAI_API_KEY` 或 `ANTHROPIC_API_KEY`，或同时设置 `REMUDA_MODEL_URL` 和 `REMUDA_MODEL`。",
  },

  startTitle: { en: "What shall we work on?", zh: "今天做点什么？" },
  startHint: { en: "A session keeps going when you close this tab, and you can pick it up anywhere.", zh: "关闭标签页后会话仍会继续，你可以随时随地接着做。" },
  rename: { en: "Rename", zh: "重命名" },
  title: { en: "Title", zh: "标题" },

  transcript: { en: "Transcript", zh: "对话记录" },
  emptySession: { en: "Nothing has been said yet.", zh: "还没有任何消息。" },
  earlier: { en: "Load earlier messages", zh: "加载更早的消息" },
  earlierFailed: { en: "Earlier messages could not be loaded. Try again", zh: "无法加载更早的消息，点击重试" },
  toLatest: { en: "Jump to the latest", zh: "跳到最新" },
  working: { en: "Working…", zh: "处理中…" },
  someone: { en: "User", zh: "用户" },
  steered: { en: "steered", zh: "中途引导" },
  thinking: { en: "Thinking…", zh: "思考中…" },
  reasoning: { en: "Reasoning", zh: "思考过程" },
  context: { en: "Context", zh: "上下文" },
  toolRunning: { en: "running", zh: "运行中" },
  toolDone: { en: "done", zh: "已完成" },
  toolFailed: { en: "failed", zh: "失败" },
  retry: { en: "Retry {retry} of {max} after {seconds} s, because the model call failed:", zh: "{seconds} 秒后进行第 {retry}/{max} 次重试，因为模型调用失败：" },
  takeover: { en: "Another server took over this turn.", zh: "另一台服务器已接管本轮。" },
  turnFailed: { en: "The turn failed", zh: "本轮失败" },
  authFailed: { en: "The model's provider refused the key.", zh: "模型提供方拒绝了该密钥。" },
  stopped: { en: "Stopped", zh: "已停止" },
  maxTokens: { en: "The reply reached the model's length limit.", zh: "回复已达到模型的长度上限。" },
  interrupted: { en: "The turn was interrupted.", zh: "本轮被中断。" },
  ended: { en: "The turn ended: {reason}", zh: "本轮结束：{reason}" },
  image: { en: "Image", zh: "图片" },
  rowFailed: { en: "Part of this conversation could not be shown: {reason}", zh: "部分对话内容无法显示：{reason}" },

  message: { en: "Message", zh: "消息" },
  placeholderStart: { en: "Describe a task or ask a question", zh: "描述一项任务或提一个问题" },
  placeholderIdle: { en: "Reply, or give the next task", zh: "回复，或布置下一项任务" },
  placeholderRunning: { en: "Queue a message, or steer this turn", zh: "排队发送消息，或引导本轮" },
  keysIdle: { en: "Enter sends · Shift+Enter breaks the line", zh: "Enter 发送 · Shift+Enter 换行" },
  keysRunning: { en: "Enter queues · Ctrl+Enter steers", zh: "Enter 排队 · Ctrl+Enter 引导" },
  send: { en: "Send", zh: "发送" },
  enqueue: { en: "Queue", zh: "排队" },
  steer: { en: "Steer", zh: "引导" },
  steerHint: { en: "Give this to the agent at its next step", zh: "在智能体的下一步交给它" },
  stop: { en: "Stop", zh: "停止" },
  sending: { en: "Sending…", zh: "发送中…" },
  notSent: { en: "Not sent. {reason}", zh: "未发送。{reason}" },
  unsent: { en: "Unsent prompts", zh: "未发送的消息" },

  queue: { en: "Queue", zh: "队列" },
  queueCount: { en: "{count} waiting", zh: "{count} 条等待中" },
  queuePaused: { en: "Paused · {count} waiting", zh: "已暂停 · {count} 条等待中" },
  resume: { en: "Resume", zh: "继续" },
  nextStep: { en: "Next step", zh: "下一步" },
  edit: { en: "Edit", zh: "编辑" },
  remove: { en: "Remove", zh: "移除" },
  queuedText: { en: "Queued text", zh: "排队中的文本" },
  save: { en: "Save", zh: "保存" },
  cancel: { en: "Cancel", zh: "取消" },
} as const satisfies Record<string, Record<Language, string>>;

export type StringKey = keyof typeof STRINGS;

type Names<Text> = Text extends `${string}{${infer Name}}${infer Rest}` ? Name | Names<Rest> : never;
type Values<Key extends StringKey> = [Names<(typeof STRINGS)[Key]["en"]>] extends [never]
  ? []
  : [values: Record<Names<(typeof STRINGS)[Key]["en"]>, string | number>];

export type Translate = <Key extends StringKey>(key: Key, ...values: Values<Key>) => string;

export function translator(language: Language): Translate {
  return (key, ...[values]) => STRINGS[key][language].replace(/\{(\w+)\}/g, (_, name: string) => String((values as Record<string, unknown>)[name]));
}
