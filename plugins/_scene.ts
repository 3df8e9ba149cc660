import { csharp } from "toolbay";

/** Declares `scene`, the active scene, and `pathOf`, which gives a path in the hierarchy such as "Level/Door". */
export const activeScene = csharp`
  var scene = UnityEngine.SceneManagement.SceneManager.GetActiveScene();
  Func<Transform, string> pathOf = null;
  pathOf = child => (child.parent == null ? "" : pathOf(child.parent) + "/") + child.gameObject.name;
`;
